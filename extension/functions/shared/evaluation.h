#pragma once

#include "extension/functions/shared/scene_scan.h"

// The parts of scene_evaluate. Each scores one thing, and adds no row where there is none to score.
namespace scene::sql {

// Rows of metric, label and value.
struct Metrics {
  std::vector<Values> overall;
  std::vector<Values> by_label;
};

class Evaluation {
 public:
  virtual ~Evaluation() = default;
  // Is called once for each image, from any thread.
  virtual void score(size_t image, const ImageContent& content) = 0;
  virtual void finish(Metrics& metrics) = 0;
};

// `images` are as the option source leaves them, and `truths` are the same with all their sources.
struct EvaluatedImages {
  std::span<const ImageScenes> images;
  std::span<const ImageScenes> truths;
};

std::unique_ptr<Evaluation> evaluate_regions(SceneWork& work, EvaluatedImages corpus);
std::unique_ptr<Evaluation> evaluate_presence(SceneWork& work, EvaluatedImages corpus);
std::unique_ptr<Evaluation> evaluate_detections(SceneWork& work, EvaluatedImages corpus);

}  // namespace scene::sql
