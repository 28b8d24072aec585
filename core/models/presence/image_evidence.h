#pragma once

#include <memory>

#include "core/models/detection/detector.h"
#include "core/models/presence/presence.h"
#include "core/models/regions/inference.h"

// Gathers what Presence reads from the scenes of an image. No given label is read.
namespace scene::vsim {

// Gives what infer() does without labels, perhaps from a cache.
using PosteriorSource =
    std::function<std::shared_ptr<const Posterior>(const Scene&, const SceneContent&)>;

// With the claims about the image, and the features that a scene of it was found to have.
ImageEvidence evidence_of_scene(const RegionModel& model, const Scene& scene, int fold,
                                const Row& picture);
// The same with the features computed here.
ImageEvidence evidence_of_picture(const RegionModel& model, const Scene& scene,
                                  const SceneContent& content, Job& job);
// `beliefs` is regions x the model's labels.
void add_regions(const RegionModel& model, const Presence& presence, const Matrix& beliefs,
                 ImageEvidence& evidence);
void add_detections(const RegionModel& model, std::span<const BoxClaim> rescored,
                    ImageEvidence& evidence);

ImageEvidence gather_evidence(const RegionModel& model, const Detector& detector,
                              const Presence& presence, const ImageScenes& image,
                              const ImageContent& content, const PosteriorSource& posterior_of,
                              Job& job);

}  // namespace scene::vsim
