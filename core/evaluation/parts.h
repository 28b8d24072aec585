#pragma once

#include <memory>

#include "core/evaluation/evaluation.h"

// Each part scores one thing, and adds no metric where there is none to score.
namespace scene::evaluation {

using Metrics = std::vector<Metric>;

class Evaluation {
 public:
  virtual ~Evaluation() = default;
  // Is called once for each image, from any thread.
  virtual void score(size_t image, const ImageContent& content) = 0;
  virtual void finish(Metrics& metrics) = 0;
};

std::unique_ptr<Evaluation> evaluate_regions(const Subject& subject);
std::unique_ptr<Evaluation> evaluate_presence(const Subject& subject);
std::unique_ptr<Evaluation> evaluate_detections(const Subject& subject);

}  // namespace scene::evaluation
