#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/corpus/scene.h"

// Which of a detector's claims hit a labelled region, by COCO's rules.
namespace scene {

// One image's labelled regions, and what a detector claims.
struct DetectedImage {
  std::span<const Region> truths;
  std::vector<BoxClaim> claims;
};

enum class Match : uint8_t { kMiss, kHit, kIgnored };

// Of areas, closed at both ends.
struct AreaBand {
  double least;
  double most;

  bool holds(double area) const { return area >= least && area <= most; }
};
// The truths and the claims of one label in one image, the best claim first.
struct ClaimGroup {
  std::vector<const Region*> truths;
  std::vector<const BoxClaim*> claims;
};

std::map<std::string, ClaimGroup> groups_of(const DetectedImage& image);

bool counts_in(const Region& truth, AreaBand band);

// For each of the group's claims.
std::vector<Match> match_group(const ClaimGroup& group, AreaBand band, double threshold);

// What each claim is, when an overlap of one half makes a hit. A claim on a crowd is ignored.
std::vector<Match> match_claims(const DetectedImage& image);

}  // namespace scene
