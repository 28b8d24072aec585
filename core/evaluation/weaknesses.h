#pragma once

#include "core/evaluation/coco_metrics.h"

namespace scene::evaluation {

// How well a detector does on one part of a corpus.
struct Weakness {
  // label, size or scene
  const char* aspect;
  std::string name;
  // COCO's average precision.
  double ap;
  // The labelled boxes that it is measured on.
  int64_t boxes;
};

// The worst first. `scenes` has a name for each image, which may be empty.
std::vector<Weakness> find_weaknesses(std::span<const DetectedImage> images,
                                      std::span<const std::string> scenes, Job& job);

}  // namespace scene::evaluation
