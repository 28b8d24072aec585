#include "core/models/presence/image_evidence.h"

#include "core/corpus/marks.h"
#include "core/models/detection/rescoring.h"

namespace scene::vsim {

ImageEvidence evidence_of_scene(const RegionModel& model, const Scene& scene, int fold,
                                const Row& picture) {
  ImageEvidence evidence{.fold = fold};
  evidence.rows[ImageEvidence::kPicture] = picture;
  if (!scene.claims.empty()) {
    evidence.rows[ImageEvidence::kClaims] =
        image_claim_odds(scene, model.evidence.image_scale, model.image_labels);
  }
  return evidence;
}

ImageEvidence evidence_of_picture(const RegionModel& model, const Scene& scene,
                                  const SceneContent& content, Job& job) {
  const SceneState state = prepare(model, whole_picture(scene), content.with_boxes(1), job);
  const int fold = model.folds.fold_of({state.key.name, state.key.picture, marks_of(scene)});
  return evidence_of_scene(model, scene, fold, state.features.picture());
}

void add_regions(const RegionModel& model, const Presence& presence, const Matrix& beliefs,
                 ImageEvidence& evidence) {
  const Row absent = (1 - beliefs.array()).colwise().prod();
  Row& found = evidence.rows[ImageEvidence::kRegions];
  // A label that only tags have is not for the regions to speak of, so it keeps its rate.
  found = model.image_labels.count_row() / static_cast<float>(presence.images);
  for (Index label = 0; label < absent.size(); ++label) {
    found(model.image_labels.number_of(model.labels[label])) = 1 - absent(label);
  }
}

void add_detections(const RegionModel& model, std::span<const BoxClaim> rescored,
                    ImageEvidence& evidence) {
  Row& found = evidence.rows[ImageEvidence::kDetections];
  if (found.size() == 0) found.setZero(model.image_labels.size());
  for (const auto& [box, claim] : rescored) {
    const int label = model.image_labels.number_of(claim.label);
    if (label >= 0) found(label) += (1 - found(label)) * static_cast<float>(claim.score);
  }
}

ImageEvidence gather_evidence(const RegionModel& model, const Detector& detector,
                              const Presence& presence, const ImageScenes& image,
                              const ImageContent& content, const PosteriorSource& posterior_of,
                              Job& job) {
  if (image.front().regions.empty())
    return evidence_of_picture(model, image.front(), content.front(), job);
  ImageEvidence evidence;
  for (size_t index = 0; index < image.size(); ++index) {
    const Scene& scene = image[index];
    const bool first_regions =
        model.has_regions() && evidence.rows[ImageEvidence::kRegions].size() == 0;
    if (index > 0 && !scene.is_detections() && !first_regions) continue;
    const auto posterior = posterior_of(scene, content[index]);
    if (index == 0) evidence = evidence_of_scene(model, scene, posterior->fold, posterior->picture);
    if (scene.is_detections()) {
      add_detections(model, rescore(model, detector, scene, *posterior), evidence);
    } else if (first_regions) {
      add_regions(model, presence, posterior->joint, evidence);
    }
  }
  return evidence;
}

}  // namespace scene::vsim
