#include "core/corpus/box_matching.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

namespace scene {
namespace {

// The least intersection over union. Under another label it is what detection counts as a hit.
constexpr double kOverlapWithSameLabel = 0.1;
constexpr double kOverlapWithOtherLabel = 0.5;
// Decides between neighbours that overlap a box about equally.
constexpr double kSameLabelBonus = 0.25;
// Keeps the memory linear in a crowd of boxes.
constexpr size_t kCandidatesOfBox = 8;

struct Candidate {
  double distance;
  size_t before;
  size_t after;

  auto operator<=>(const Candidate&) const = default;
};

auto corners_of(const Box& box) { return std::tuple(box.x, box.y, box.w, box.h); }

class Matcher {
 public:
  Matcher(std::span<const LabelledBox> before, std::span<const LabelledBox> after)
      : before_(before), after_(after), taken_before_(before.size()), taken_after_(after.size()) {}

  void match_equal() {
    const auto key_of = [](const LabelledBox& box) {
      return std::pair(corners_of(box.box), box.label);
    };
    std::multimap<decltype(key_of({})), size_t> waiting;
    for (size_t old = 0; old < before_.size(); ++old) waiting.emplace(key_of(before_[old]), old);
    for (size_t now = 0; now < after_.size(); ++now) {
      const auto found = waiting.lower_bound(key_of(after_[now]));
      if (found == waiting.end() || found->first != key_of(after_[now])) continue;
      take(found->second, now);
      waiting.erase(found);
    }
  }

  void match_nearest(Job& job) {
    std::vector<Candidate> candidates;
    for (size_t now = 0; now < after_.size(); ++now) {
      if (taken_after_[now]) continue;
      std::vector<Candidate> near = candidates_for(now);
      std::ranges::sort(near);
      candidates.append_range(near | std::views::take(kCandidatesOfBox));
      job.checkpoint();
    }
    std::ranges::sort(candidates);
    for (const auto& [distance, old, now] : candidates) {
      if (!taken_before_[old] && !taken_after_[now]) take(old, now);
    }
  }

  std::vector<std::pair<size_t, size_t>> pairs() && { return std::move(pairs_); }

 private:
  std::vector<Candidate> candidates_for(size_t now) const {
    std::vector<Candidate> near;
    const auto& [box, label] = after_[now];
    for (size_t old = 0; old < before_.size(); ++old) {
      if (taken_before_[old]) continue;
      // A point or a line has no area to share.
      const double shared = corners_of(before_[old].box) == corners_of(box)
                                ? 1
                                : intersection_over_union(before_[old].box, box);
      if (shared < kOverlapWithSameLabel) continue;
      if (before_[old].label == label) {
        near.push_back({-shared - kSameLabelBonus, old, now});
      } else if (shared >= kOverlapWithOtherLabel) {
        near.push_back({-shared, old, now});
      }
    }
    return near;
  }

  void take(size_t old, size_t now) {
    taken_before_[old] = true;
    taken_after_[now] = true;
    pairs_.emplace_back(old, now);
  }

  std::span<const LabelledBox> before_;
  std::span<const LabelledBox> after_;
  std::vector<bool> taken_before_;
  std::vector<bool> taken_after_;
  std::vector<std::pair<size_t, size_t>> pairs_;
};

}  // namespace

std::vector<std::pair<size_t, size_t>> match_boxes(std::span<const LabelledBox> before,
                                                   std::span<const LabelledBox> after, Job& job) {
  Matcher matcher(before, after);
  matcher.match_equal();
  matcher.match_nearest(job);
  return std::move(matcher).pairs();
}

}  // namespace scene
