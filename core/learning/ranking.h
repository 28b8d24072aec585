#pragma once

#include <vector>

// How well scores put the positives before the negatives.
namespace scene {

struct Ranking {
  std::vector<double> positives;
  std::vector<double> negatives;

  void add(double score, bool positive) { (positive ? positives : negatives).push_back(score); }
};

// Non-interpolated; items with equal scores enter together. There must be a positive.
double average_precision(Ranking ranking);
// The chance that a positive scores above a negative, with ties as half. There must be one of each.
double roc_auc(Ranking ranking);

}  // namespace scene
