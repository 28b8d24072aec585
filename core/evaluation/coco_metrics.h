#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "core/corpus/claim_matching.h"

// COCO's evaluation of boxes, as pycocotools computes it.
namespace scene {

// Any size, small, medium and large.
constexpr std::array<AreaBand, 4> kAreaBands{{{0, 1e10}, {0, 1024}, {1024, 9216}, {9216, 1e10}}};

struct DetectionScores {
  // COCO's twelve figures in their usual order, without those of a size that no truth has.
  std::vector<std::pair<const char*, double>> summary;
  std::map<std::string, double> ap_by_label;
};

// Of claims with equal scores, the one in the earlier image ranks first.
DetectionScores score_detections(std::span<const DetectedImage> images, Job& job);

}  // namespace scene
