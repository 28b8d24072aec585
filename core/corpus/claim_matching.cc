#include "core/corpus/claim_matching.h"

#include <algorithm>
#include <limits>

namespace scene {
namespace {

double closeness(const Box& claim, const Region& truth) {
  if (!truth.crowd) return intersection_over_union(claim, truth.box);
  const double shared = overlap(claim, truth.box);
  return shared > 0 ? shared / claim.area() : 0;
}

}  // namespace

std::map<std::string, ClaimGroup> groups_of(const DetectedImage& image) {
  std::map<std::string, ClaimGroup> groups;
  for (const Region& truth : image.truths) {
    if (!truth.label.empty()) groups[truth.label].truths.push_back(&truth);
  }
  for (const BoxClaim& claim : image.claims) groups[claim.claim.label].claims.push_back(&claim);
  for (auto& [label, group] : groups) {
    std::ranges::stable_sort(group.claims, std::greater(),
                             [](const BoxClaim* claim) { return claim->claim.score; });
  }
  return groups;
}

bool counts_in(const Region& truth, AreaBand band) {
  return !truth.crowd && band.holds(truth.area.value_or(truth.box.area()));
}

std::vector<Match> match_group(const ClaimGroup& group, AreaBand band, double threshold) {
  std::vector<Match> matches;
  std::vector<bool> taken(group.truths.size());
  for (const BoxClaim* claim : group.claims) {
    std::optional<size_t> best;
    // A truth that counts is preferred to any that does not.
    for (const bool counted : {true, false}) {
      double least = threshold;
      for (size_t t = 0; t < taken.size(); ++t) {
        if (taken[t] || counts_in(*group.truths[t], band) != counted) continue;
        const double value = closeness(claim->box, *group.truths[t]);
        if (value >= least) std::tie(least, best) = std::pair(value, t);
      }
      if (best) break;
    }
    if (best) {
      taken[*best] = !group.truths[*best]->crowd;
      matches.push_back(counts_in(*group.truths[*best], band) ? Match::kHit : Match::kIgnored);
    } else {
      matches.push_back(band.holds(claim->box.area()) ? Match::kMiss : Match::kIgnored);
    }
  }
  return matches;
}

std::vector<Match> match_claims(const DetectedImage& image) {
  std::vector<Match> matches(image.claims.size());
  for (const auto& [label, group] : groups_of(image)) {
    size_t next = 0;
    for (const Match match : match_group(group, {0, std::numeric_limits<double>::max()}, 0.5)) {
      matches[group.claims[next++] - image.claims.data()] = match;
    }
  }
  return matches;
}

}  // namespace scene
