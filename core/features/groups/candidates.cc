#include "core/features/groups/candidates.h"

#include <bit>
#include <map>

#include "core/base/random.h"

namespace scene::groups {
namespace {

// Landmarks meet only if their signs agree on one of this many random sets of bits.
constexpr size_t kBands = 12;
constexpr int kMostSignsApart = 10;
// In a large bucket a landmark meets only those next to it.
constexpr size_t kMet = 6;
constexpr size_t kCandidates = 8;
// One landmark alone is often alike by chance, but a plain picture may have no more in common.
constexpr int kLeastVotes = 2;

struct Entry {
  // The band's bits of the signs.
  uint64_t key;
  uint64_t signs;
  uint32_t picture;
  uint8_t landmark;
  bool mirrored;
};

struct Vote {
  uint32_t later;
  uint32_t earlier;
  // Of the later picture.
  uint8_t landmark;
  // Less for a landmark that many pictures have, such as part of a backdrop.
  float weight;

  auto subject() const { return std::tuple(later, earlier, landmark); }
};

uint64_t band_mask(size_t band, size_t landmarks) {
  // More bits for more landmarks keep the buckets small.
  const int bits = std::clamp(std::bit_width(landmarks), 12, 26);
  Random random(band);
  uint64_t mask = 0;
  while (std::popcount(mask) < bits) {
    // The coarser waves are the steadier.
    const int row = std::min(random.below(8), random.below(8));
    const int column = std::min(random.below(8), random.below(8));
    if (row + column > 1) mask |= uint64_t{1} << (8 * row + column);
  }
  return mask;
}

std::vector<Entry> sorted_entries(std::span<const PictureSummary* const> pictures, size_t band) {
  size_t count = 0;
  for (const PictureSummary* picture : pictures) count += 2 * picture->landmarks.size();
  const uint64_t mask = band_mask(band, count);
  std::vector<Entry> entries;
  entries.reserve(count);
  for (uint32_t picture = 0; picture < pictures.size(); ++picture) {
    uint8_t number = 0;
    for (const Landmark& landmark : pictures[picture]->landmarks) {
      for (const bool mirrored : {false, true}) {
        const uint64_t signs = landmark.signs_when(mirrored);
        entries.push_back({signs & mask, signs, picture, number, mirrored});
      }
      ++number;
    }
  }
  // Turned by the band, so that each puts different landmarks of a large bucket side by side.
  std::ranges::sort(entries, {}, [turn = static_cast<int>(5 * band)](const Entry& entry) {
    return std::tuple(entry.key, std::rotl(entry.signs, turn), entry.picture, entry.landmark);
  });
  return entries;
}

void add_votes(std::span<const Entry> bucket, std::vector<Vote>& votes) {
  const float weight = 1 / std::sqrt(std::max(1.0F, static_cast<float>(bucket.size()) / kMet));
  for (size_t second = 1; second < bucket.size(); ++second) {
    for (size_t first = second - std::min(second, kMet); first < second; ++first) {
      const auto [earlier, later] =
          std::ranges::minmax(bucket[first], bucket[second], {}, &Entry::picture);
      if (earlier.picture == later.picture || earlier.mirrored ||
          std::popcount(earlier.signs ^ later.signs) > kMostSignsApart)
        continue;
      votes.push_back({later.picture, earlier.picture, later.landmark, weight});
    }
  }
}

// Leaves each landmark's best vote for each picture, in order.
void merge_votes(std::vector<Vote>& votes) {
  std::ranges::sort(votes, {},
                    [](const Vote& vote) { return std::pair(vote.subject(), -vote.weight); });
  votes.erase(std::ranges::unique(votes, {}, &Vote::subject).begin(), votes.end());
}

}  // namespace

std::vector<std::vector<uint32_t>> find_candidates(std::span<const PictureSummary* const> pictures,
                                                   Job& job) {
  std::vector<std::vector<Vote>> votes(pictures.size());
  std::vector<std::mutex> locks(pictures.size());
  job.run("looking for copies", kBands, [&](size_t band) {
    const std::vector<Entry> entries = sorted_entries(pictures, band);
    std::vector<Vote> found;
    for (auto first = entries.begin(), end = first; first != entries.end(); first = end) {
      while (end != entries.end() && end->key == first->key) ++end;
      add_votes({first, end}, found);
      for (const Vote& vote : found) {
        const std::scoped_lock lock(locks[vote.later]);
        std::vector<Vote>& own = votes[vote.later];
        if (own.size() == own.capacity() && own.size() >= 256) {
          merge_votes(own);
          own.reserve(3 * own.size() / 2);
        }
        own.push_back(vote);
      }
      found.clear();
    }
  });
  std::vector<std::vector<uint32_t>> candidates(pictures.size());
  job.for_each_in_blocks(pictures.size(), 64, [&](size_t picture) {
    merge_votes(votes[picture]);
    std::map<uint32_t, std::pair<float, int>> sums;
    for (const Vote& vote : std::exchange(votes[picture], {})) {
      sums[vote.earlier].first += vote.weight;
      sums[vote.earlier].second += 1;
    }
    std::vector<std::pair<float, uint32_t>> ranked;
    for (const auto& [earlier, sum] : sums) {
      if (sum.second >= kLeastVotes || is_sparse(pictures[picture]->landmarks))
        ranked.emplace_back(-sum.first, earlier);
    }
    std::ranges::sort(ranked);
    for (const auto& [weight, earlier] :
         std::span(ranked).first(std::min(ranked.size(), kCandidates)))
      candidates[picture].push_back(earlier);
  });
  return candidates;
}

}  // namespace scene::groups
