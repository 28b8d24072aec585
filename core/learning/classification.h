#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/base/job.h"
#include "core/base/matrix.h"

namespace scene {

struct ClassificationSummary {
  double accuracy = 0;
  double top5_accuracy = 0;
  // The mean over the labels that occur.
  double mean_average_precision = 0;
  // Probabilities count as no less than 1e-15.
  double log_loss = 0;
  // Of the top label, in 15 equal bins.
  double calibration_error = 0;

  // Under the names that SQL shows.
  std::vector<std::pair<const char*, double>> named() const {
    return {{"accuracy", accuracy},
            {"top5_accuracy", top5_accuracy},
            {"map", mean_average_precision},
            {"log_loss", log_loss},
            {"ece", calibration_error}};
  }

  static void fields(auto& self, auto&& field) {
    field("accuracy", self.accuracy);
    field("top5_accuracy", self.top5_accuracy);
    field("mean_average_precision", self.mean_average_precision);
    field("log_loss", self.log_loss);
    field("calibration_error", self.calibration_error);
  }
};

struct Classification {
  ClassificationSummary summary;
  // By label; nothing for one that does not occur.
  std::vector<std::optional<double>> average_precision;
};

// `probabilities` is items x labels, with at least one item. A true label past the last column is
// one that the model does not know: a miss, with an average precision of zero.
Classification score_classification(const Matrix& probabilities, std::span<const int> truth,
                                    Job& job);

}  // namespace scene
