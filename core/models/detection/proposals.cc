#include "core/models/detection/proposals.h"

#include "core/corpus/frame.h"
#include "core/features/classic/geometry.h"
#include "core/imaging/candidates.h"
#include "core/models/regions/inference.h"

namespace scene::vsim {
namespace {

constexpr double kMatchingOverlap = 0.5;

Matrix inputs_of(const Candidates& candidates) {
  const Matrix geometry = expanded_geometry(candidates.boxes) / 2;
  return side_by_side({&candidates.cues, &geometry});
}

// The likeliest boxes, without those that mostly repeat a likelier one.
std::vector<Proposal> best_boxes(const std::vector<Box>& boxes, const Row& objectness,
                                 size_t count) {
  std::vector<Proposal> kept;
  for (const Index index : largest_first(cells(objectness), 0)) {
    const bool repeats = std::ranges::any_of(kept, [&](const Proposal& other) {
      return intersection_over_union(other.box, boxes[index]) > kMatchingOverlap;
    });
    if (!repeats) kept.push_back({boxes[index], objectness(index)});
    if (kept.size() == count) break;
  }
  return kept;
}

}  // namespace

FoldedNetwork learn_objectness(std::span<const Scene> scenes, const ContentLoader& load,
                               const RegionModel& model, Job& job) {
  constexpr size_t kPictures = 200;
  std::vector<Scene> chosen;
  for (const Scene& scene : scenes) {
    if (scene.has_pixels && chosen.size() < kPictures) chosen.push_back(scene);
  }
  if (chosen.empty()) return {};
  std::vector<FoldedExamples> examples(chosen.size());
  job.begin("finding candidate boxes", chosen.size());
  for_each_content(chosen, load, job, [&](size_t index, const SceneContent& content) {
    const Picture picture = decode_stored_picture(content.pixels, kCandidatePixels);
    const Candidates candidates = find_candidates(picture.rgb);
    const std::vector<Box> objects =
        unit_boxes(chosen[index], frame_of(chosen[index], picture.size));
    FoldedExamples& example = examples[index];
    example = {model.folds.fold_of(ImageKey::of(chosen[index], content)), inputs_of(candidates)};
    for (const Box& box : candidates.boxes) {
      example.targets.push_back(std::ranges::any_of(objects,
                                                    [&](const Box& object) {
                                                      return intersection_over_union(box, object) >=
                                                             kMatchingOverlap;
                                                    })
                                    ? 1
                                    : 0);
    }
  });
  return train_folded(examples, model.settings.folds, Eigen::RowVector2f(0, -3),
                      {.hidden = {32}, .epochs = 3, .learning_rate = 5e-3F}, model.settings.seed,
                      "learning which boxes are objects", job);
}

std::vector<Proposal> propose(const RegionModel& model, const Detector& detector,
                              const Scene& scene, const SceneContent& content, size_t count,
                              Job& job) {
  if (content.pixels.empty()) return {};
  const Picture picture = decode_stored_picture(content.pixels, kCandidatePixels);
  const Candidates candidates = find_candidates(picture.rgb);

  const int fold = model.folds.fold_of(ImageKey::of(scene, content));
  std::vector<Proposal> proposals = best_boxes(
      candidates.boxes,
      detector.objectness.predict(inputs_of(candidates), fold).col(1).transpose().array().exp(),
      count);

  const cv::Size2d frame = frame_of(scene, picture.size);
  // Each is labelled alone: most are no objects, and would mislead each other as context.
  Scene bare{.image = scene.image, .width = frame.width, .height = frame.height};
  for (Proposal& proposal : proposals) {
    proposal.box = proposal.box.scaled(frame.width, frame.height);
    bare.regions.push_back({.box = proposal.box});
  }
  const Matrix looks = appearance_alone(model, bare, content.with_boxes(proposals.size()), job);
  for (Index index = 0; index < looks.rows(); ++index) {
    proposals[index].score =
        proposals[index].objectness * looks.row(index).maxCoeff(&proposals[index].label);
  }
  std::ranges::stable_sort(proposals, std::greater(), &Proposal::score);
  return proposals;
}

}  // namespace scene::vsim
