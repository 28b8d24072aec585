#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/corpus/scene.h"

// COCO's evaluation of boxes, as pycocotools computes it.
namespace scene {

// One image's labelled regions, and what a detector claims.
struct DetectedImage {
  std::span<const Region> truths;
  std::vector<BoxClaim> claims;
};

enum class Match : uint8_t { kMiss, kHit, kIgnored };

// What each claim is, when an overlap of one half makes a hit. A claim on a crowd is ignored.
std::vector<Match> match_claims(const DetectedImage& image);

struct DetectionScores {
  // COCO's twelve figures in their usual order, without those of a size that no truth has.
  std::vector<std::pair<const char*, double>> summary;
  std::map<std::string, double> ap_by_label;
};

// Of claims with equal scores, the one in the earlier image ranks first.
DetectionScores score_detections(std::span<const DetectedImage> images, Job& job);

}  // namespace scene
