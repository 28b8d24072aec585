#pragma once

#include <map>
#include <set>
#include <string>

#include "core/corpus/labels.h"

namespace scene {

struct PresenceScores {
  // The share of the images whose highest-scored label is present.
  double top_label = 0;
  // Of each label that some image has, and their mean. One that is not among `labels` has zero.
  std::map<std::string, double> average_precision;
  double mean_average_precision = 0;
  // The same, of the labels that some image also lacks. One that is not among `labels` has a half.
  std::map<std::string, double> roc_auc;
  double mean_roc_auc = 0;
};

// `scores` is images x labels, and `present` has each image's true labels. Some image has one.
PresenceScores score_presence(const MatrixOf<double>& scores, const Labels& labels,
                              const std::vector<std::set<std::string>>& present);

}  // namespace scene
