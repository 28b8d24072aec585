#include "core/evaluation/coco_metrics.h"

#include <array>
#include <limits>
#include <numeric>

namespace scene {
namespace {

constexpr size_t kThresholds = 10;
constexpr size_t kRecallPoints = 101;
constexpr size_t kMostClaims = 100;

struct Figure {
  const char* name;
  bool is_recall;
  size_t band;
  size_t most_claims;
  size_t first_threshold = 0;
  size_t end_threshold = kThresholds;
};
constexpr std::array<Figure, 12> kFigures{{{"ap", false, 0, kMostClaims},
                                           {"ap50", false, 0, kMostClaims, 0, 1},
                                           {"ap75", false, 0, kMostClaims, 5, 6},
                                           {"ap_small", false, 1, kMostClaims},
                                           {"ap_medium", false, 2, kMostClaims},
                                           {"ap_large", false, 3, kMostClaims},
                                           {"ar1", true, 0, 1},
                                           {"ar10", true, 0, 10},
                                           {"ar100", true, 0, kMostClaims},
                                           {"ar_small", true, 1, kMostClaims},
                                           {"ar_medium", true, 2, kMostClaims},
                                           {"ar_large", true, 3, kMostClaims}}};

// NumPy's linspace, to the last bit.
double spaced(double first, double last, size_t count, size_t index) {
  const double offset =
      static_cast<double>(index) * ((last - first) / static_cast<double>(count - 1));
  return index + 1 == count ? last : first + offset;
}

struct Matched {
  double score;
  size_t rank_in_image;
  std::array<Match, kThresholds> at_threshold;
};

// The recall, or the mean of the precision's envelope at the recall points.
double curve_value(const std::vector<Matched>& claims, double truths, const Figure& figure,
                   size_t threshold) {
  std::vector<double> recalls;
  std::vector<double> precisions;
  double hits = 0;
  double misses = 0;
  for (const Matched& claim : claims) {
    if (claim.rank_in_image >= figure.most_claims) continue;
    misses += claim.at_threshold[threshold] == Match::kMiss ? 1 : 0;
    if (claim.at_threshold[threshold] != Match::kHit) continue;
    recalls.push_back(++hits / truths);
    precisions.push_back(hits / (hits + misses));
  }
  if (figure.is_recall) return hits / truths;
  std::partial_sum(precisions.rbegin(), precisions.rend(), precisions.rbegin(), std::ranges::max);
  double sum = 0;
  for (size_t point = 0; point < kRecallPoints; ++point) {
    const auto reached = std::ranges::lower_bound(recalls, spaced(0, 1, kRecallPoints, point));
    if (reached != recalls.end()) sum += precisions[reached - recalls.begin()];
  }
  return sum / kRecallPoints;
}

using FigureValues = std::array<std::optional<double>, kFigures.size()>;

void score_band(const std::vector<ClaimGroup>& groups, size_t band, FigureValues& values,
                Job& job) {
  double truths = 0;
  std::vector<Matched> claims;
  for (const ClaimGroup& group : groups) {
    for (const Region* truth : group.truths) truths += counts_in(*truth, kAreaBands[band]) ? 1 : 0;
    const size_t first = claims.size();
    for (const BoxClaim* claim : group.claims) {
      claims.push_back({claim->claim.score, claims.size() - first, {}});
    }
    for (size_t threshold = 0; threshold < kThresholds; ++threshold) {
      size_t next = first;
      for (const Match match :
           match_group(group, kAreaBands[band], spaced(0.5, 0.95, kThresholds, threshold))) {
        claims[next++].at_threshold[threshold] = match;
      }
    }
    job.checkpoint();
  }
  std::ranges::stable_sort(claims, std::greater(), &Matched::score);
  for (size_t index = 0; index < kFigures.size() && truths > 0; ++index) {
    const Figure& figure = kFigures[index];
    if (figure.band != band) continue;
    double sum = 0;
    for (size_t threshold = figure.first_threshold; threshold < figure.end_threshold; ++threshold) {
      sum += curve_value(claims, truths, figure, threshold);
    }
    values[index] = sum / static_cast<double>(figure.end_threshold - figure.first_threshold);
  }
}

}  // namespace

DetectionScores score_detections(std::span<const DetectedImage> images, Job& job) {
  std::map<std::string, std::vector<ClaimGroup>> by_label;
  for (const DetectedImage& image : images) {
    for (auto& [label, group] : groups_of(image)) {
      group.claims.resize(std::min(group.claims.size(), kMostClaims));
      by_label[label].push_back(std::move(group));
    }
    job.checkpoint();
  }
  std::vector<const decltype(by_label)::value_type*> labels;
  labels.reserve(by_label.size());
  for (const auto& entry : by_label) labels.push_back(&entry);
  std::vector<FigureValues> values(labels.size());
  job.run("matching detections", labels.size(), [&](size_t label) {
    for (size_t band = 0; band < kAreaBands.size(); ++band) {
      score_band(labels[label]->second, band, values[label], job);
    }
  });
  DetectionScores scores;
  for (size_t figure = 0; figure < kFigures.size(); ++figure) {
    double sum = 0;
    double count = 0;
    for (size_t label = 0; label < labels.size(); ++label) {
      const std::optional<double>& value = values[label][figure];
      if (!value) continue;
      sum += *value;
      ++count;
      if (figure == 0) scores.ap_by_label[labels[label]->first] = *value;
    }
    if (count > 0) scores.summary.emplace_back(kFigures[figure].name, sum / count);
  }
  return scores;
}

}  // namespace scene
