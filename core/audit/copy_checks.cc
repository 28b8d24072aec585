#include <bit>
#include <map>

#include "core/audit/picture_checks.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/learning/logistic.h"

namespace scene::audit {
namespace {

// Pictures are compared only if their signs agree on one of this many random sets of bits.
constexpr size_t kBands = 32;
constexpr int kMostDifferentSigns = 18;
// In a large bucket a picture meets only the first few, and the few before it.
constexpr ptrdiff_t kMet = 12;

struct Entry {
  uint64_t key;
  uint32_t image;
  bool mirrored;

  auto operator<=>(const Entry&) const = default;
};
using Pair = std::tuple<uint32_t, uint32_t, bool>;

uint64_t band_mask(size_t band, size_t images) {
  // More bits for more pictures keep the buckets small.
  const int bits = std::clamp(static_cast<int>(std::bit_width(images)), 8, 24);
  Random random(band);
  uint64_t mask = 0;
  while (std::popcount(mask) < bits) mask |= uint64_t{2} << random.below(63);
  return mask;
}

// A later picture, an earlier one, and whether the later one is mirrored.
std::vector<Pair> pairs_in_band(std::span<const SummarisedImage> images, uint64_t mask) {
  std::vector<Entry> entries;
  for (uint32_t image = 0; image < images.size(); ++image) {
    for (const bool mirrored : {false, true})
      entries.push_back({images[image].picture->signs[mirrored ? 1 : 0] & mask, image, mirrored});
  }
  std::ranges::sort(entries);
  std::vector<Pair> pairs;
  std::vector<uint32_t> bucket;
  for (size_t place = 0; place < entries.size(); ++place) {
    const auto [key, image, mirrored] = entries[place];
    if (place > 0 && entries[place - 1].key != key) bucket.clear();
    for (ptrdiff_t met = 0; met < std::ssize(bucket);
         met = met + 1 == kMet ? std::max(kMet, std::ssize(bucket) - kMet) : met + 1) {
      const uint64_t different =
          images[image].picture->signs[mirrored ? 1 : 0] ^ images[bucket[met]].picture->signs[0];
      if (bucket[met] != image && std::popcount(different) <= kMostDifferentSigns)
        pairs.emplace_back(image, bucket[met], mirrored);
    }
    if (!mirrored) bucket.push_back(image);
  }
  return pairs;
}

std::vector<Pair> candidate_pairs(std::span<const SummarisedImage> images, Job& job) {
  std::vector<std::vector<Pair>> by_band(kBands);
  job.run("looking for copies", kBands, [&](size_t band) {
    by_band[band] = pairs_in_band(images, band_mask(band, images.size()));
  });
  std::vector<Pair> pairs;
  // The same file is found however full its buckets are.
  std::map<uint64_t, uint32_t> first_with;
  for (uint32_t image = 0; image < images.size(); ++image) {
    const auto [first, is_new] = first_with.emplace(images[image].picture->digest, image);
    if (!is_new) pairs.emplace_back(image, first->second, false);
  }
  for (const std::vector<Pair>& band : by_band) pairs.insert(pairs.end(), band.begin(), band.end());
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  return pairs;
}

}  // namespace

void check_copies(std::vector<SummarisedImage> images, const Query& query, const Verdicts& verdicts,
                  Findings& findings, Job& job) {
  std::erase_if(images, [](const SummarisedImage& image) { return image.picture->is_blank(); });
  std::ranges::sort(images, {}, [](const SummarisedImage& image) {
    return std::pair(image.split != "train", image.id);
  });
  std::map<std::pair<uint32_t, Kind>, Finding> best;
  for (const auto& [later, earlier, mirrored] : candidate_pairs(images, job)) {
    job.checkpoint();
    const SummarisedImage& copy = images[later];
    const SummarisedImage& original = images[earlier];
    const bool same = copy.picture->digest == original.picture->digest;
    const double alike = likeness(*original.picture, *copy.picture, mirrored);
    const double score = same ? 1 : 0.99 * sigmoid((alike - 0.92) / 0.015);
    const bool leaks =
        copy.split != original.split && !copy.split.empty() && !original.split.empty();
    const Kind kind = leaks ? kSplitLeak : kDuplicateImage;
    if (verdicts.covers_copy(kind, copy.id, original.arrival)) continue;
    if (!query.wants(kind, score) || score <= best[{later, kind}].score) continue;
    best[{later, kind}] = {.kind = kind,
                           .score = score,
                           .image_id = copy.id,
                           .image = copy.name,
                           .reason = concat(leaks ? "in " + copy.split + ", and " : "",
                                            same       ? "the same picture as "
                                            : mirrored ? "a mirror image of "
                                                       : "nearly the same picture as ",
                                            original.name, leaks ? " in " + original.split : "",
                                            same ? "" : "; likeness " + rounded(alike)),
                           .other_image_id = original.id};
  }
  for (auto& [key, finding] : best) findings.push_back(std::move(finding));
}

}  // namespace scene::audit
