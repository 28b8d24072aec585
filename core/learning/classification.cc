#include "core/learning/classification.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/learning/ranking.h"

namespace scene {
namespace {

constexpr size_t kCalibrationBins = 15;
constexpr double kLeastProbability = 1e-15;

ClassificationSummary summarise_items(const Matrix& probabilities, std::span<const int> truth) {
  ClassificationSummary summary;
  std::array<double, kCalibrationBins> overconfidence{};
  const double share = 1.0 / static_cast<double>(truth.size());
  for (Index item = 0; item < probabilities.rows(); ++item) {
    const auto row = probabilities.row(item).array();
    const int label = truth[item];
    const bool known = label < row.size();
    const float given = known ? row(label) : 0;
    // Ties go to the earlier label, as in a ranked list.
    const Index ahead =
        known ? (row > given).count() + (row.head(label) == given).count() : row.size() + 5;
    const double confidence = row.maxCoeff();
    summary.accuracy += ahead == 0 ? 1 : 0;
    summary.top5_accuracy += ahead < 5 ? 1 : 0;
    summary.log_loss -= share * std::log(std::max<double>(given, kLeastProbability));
    const auto bin =
        std::min(static_cast<size_t>(confidence * kCalibrationBins), kCalibrationBins - 1);
    overconfidence[bin] += confidence - (ahead == 0 ? 1 : 0);
  }
  summary.accuracy /= static_cast<double>(truth.size());
  summary.top5_accuracy /= static_cast<double>(truth.size());
  for (const double gap : overconfidence) summary.calibration_error += share * std::abs(gap);
  return summary;
}

}  // namespace

Classification score_classification(const Matrix& probabilities, std::span<const int> truth,
                                    Job& job) {
  Classification result{summarise_items(probabilities, truth), {}};
  result.average_precision.resize(std::ranges::max(truth) + 1);
  for (const int label : truth) result.average_precision[label] = 0;
  job.for_each(result.average_precision.size(), [&](size_t index) {
    const auto label = static_cast<Index>(index);
    if (label >= probabilities.cols() || !result.average_precision[label]) return;
    Ranking ranking;
    for (Index item = 0; item < probabilities.rows(); ++item) {
      ranking.add(probabilities(item, label), truth[item] == label);
    }
    result.average_precision[label] = average_precision(std::move(ranking));
  });
  double labels = 0;
  for (const auto& precision : result.average_precision) {
    result.summary.mean_average_precision += precision.value_or(0);
    labels += precision ? 1 : 0;
  }
  result.summary.mean_average_precision /= labels;
  return result;
}

}  // namespace scene
