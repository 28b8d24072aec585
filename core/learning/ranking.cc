#include "core/learning/ranking.h"

#include <algorithm>
#include <functional>

namespace scene {

double average_precision(Ranking ranking) {
  std::vector<double>& positives = ranking.positives;
  std::ranges::sort(positives, std::greater());
  // Only the positives are sorted: each negative is counted at the first that it ties or beats.
  std::vector<size_t> joining(positives.size() + 1);
  for (const double score : ranking.negatives) {
    ++joining[std::ranges::lower_bound(positives, score, std::greater()) - positives.begin()];
  }
  double sum = 0;
  size_t false_alarms = 0;
  for (size_t first = 0, end = 0; first < positives.size(); first = end) {
    while (end < positives.size() && positives[end] == positives[first]) ++end;
    false_alarms += joining[first];
    sum += static_cast<double>((end - first) * end) / static_cast<double>(end + false_alarms);
  }
  return sum / static_cast<double>(positives.size());
}

double roc_auc(Ranking ranking) {
  std::ranges::sort(ranking.positives);
  double wins = 0;
  for (const double score : ranking.negatives) {
    const auto tied = std::ranges::equal_range(ranking.positives, score);
    wins += static_cast<double>(ranking.positives.end() - tied.end()) +
            static_cast<double>(tied.size()) / 2;
  }
  return wins / static_cast<double>(ranking.positives.size()) /
         static_cast<double>(ranking.negatives.size());
}

}  // namespace scene
