#pragma once

#include "core/models/detection/located.h"
#include "core/models/vsim/model.h"

// Applies the locator and the critic to images, between an image's frame and its patches.
namespace scene::vsim {

// An image as the locator and the critic take it.
struct Framing {
  Framing(const Model& model, const ImageScenes& scenes, const locator::Sight& sight);

  // From the critic's conclusion, which is in patches.
  Critique critique_from(Critique in_patches, uint64_t picture) const;

  const ImageScenes& image;
  // The size of a patch in the image's frame.
  cv::Size2d patch;
  locator::Drawn drawn;
  // The user's detections, if the critic hears them.
  std::vector<critic::Sighting> witness;
};

locator::Sight sight_of(const Model& model, const SceneContent& content, Job& job);

// For each label of regions, the probability that the picture has it, by its looks as a whole.
Row present_by_looks(const Model& model, const Row& picture, int fold);

// An image that is as it was in training has its critique stored in the model.
Critique criticise(const Model& model, const ImageScenes& image, const SceneContent& content,
                   Job& job);

// Up to `count` or, for zero, all. None of the scene's regions is read.
std::vector<Proposal> find_objects(const Model& model, const Scene& scene,
                                   const SceneContent& content, size_t count, bool in_context,
                                   Job& job);

}  // namespace scene::vsim
