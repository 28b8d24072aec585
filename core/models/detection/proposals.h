#pragma once

#include "core/models/detection/detector.h"
#include "core/models/regions/model.h"

// Objects in a bare picture, with no outside detector.
namespace scene::vsim {

struct Proposal {
  // In the image's frame.
  Box box;
  // The probability that the box overlaps an object by half.
  double objectness = 0;
  int label = 0;
  // The probability that it does, and that the object has this label.
  double score = 0;
};

// Tells candidate boxes that match a labelled region from the rest. Empty without pictures.
FoldedNetwork learn_objectness(std::span<const Scene> scenes, const ContentLoader& load,
                               const RegionModel& model, Job& job);

// Up to `count`, the best score first. None of the scene's regions is read.
std::vector<Proposal> propose(const RegionModel& model, const Detector& detector,
                              const Scene& scene, const SceneContent& content, size_t count,
                              Job& job);

}  // namespace scene::vsim
