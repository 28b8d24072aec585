#include "core/evaluation/presence_metrics.h"

#include "core/learning/ranking.h"

namespace scene {

PresenceScores score_presence(const MatrixOf<double>& scores, const Labels& labels,
                              const std::vector<std::set<std::string>>& present) {
  PresenceScores result;
  for (Index image = 0; image < scores.rows(); ++image) {
    Index top = 0;
    scores.row(image).maxCoeff(&top);
    result.top_label += present[image].contains(labels[top]) ? 1 : 0;
    for (const std::string& label : present[image]) result.average_precision[label] = 0;
  }
  result.top_label /= static_cast<double>(scores.rows());
  for (auto& [label, precision] : result.average_precision) {
    const int number = labels.number_of(label);
    Ranking ranking;
    for (Index image = 0; image < scores.rows(); ++image) {
      ranking.add(number < 0 ? 0 : scores(image, number), present[image].contains(label));
    }
    if (!ranking.negatives.empty()) result.mean_roc_auc += result.roc_auc[label] = roc_auc(ranking);
    if (number >= 0)
      result.mean_average_precision += precision = average_precision(std::move(ranking));
  }
  result.mean_average_precision /= static_cast<double>(result.average_precision.size());
  result.mean_roc_auc /= std::max(1.0, static_cast<double>(result.roc_auc.size()));
  return result;
}

}  // namespace scene
