#include "core/models/vsim/boxes.h"

#include "core/base/hash.h"
#include "core/corpus/frame.h"
#include "core/learning/logistic.h"
#include "core/models/presence/image_evidence.h"

namespace scene::vsim {
namespace {

uint64_t critique_key(const ImageScenes& image, uint64_t picture) {
  Hash hash;
  hash.add(hash_of(picture, image.front().width, image.front().height));
  for (const Scene& scene : image) {
    hash.add(hash_of(scene.regions.size(), scene.is_detections()));
    for (const Region& region : scene.regions) {
      const Box& box = region.box;
      hash.add(hash_of(box.x, box.y, box.w, box.h, region.label, region.crowd));
      for (const Claim& claim : region.claims) hash.add(claim.label).add(claim.score);
    }
  }
  return hash.value();
}

cv::Size2d patch_of(const Scene& scene, const locator::Sight& sight) {
  const cv::Size2d frame = frame_of(scene, sight.picture);
  return {frame.width / sight.grid.width, frame.height / sight.grid.height};
}

locator::Look look_at(const Model& model, const locator::Sight& sight, int fold, Job& job) {
  return {model.detector.locator.parts_for(fold, model.regions.settings.folds), sight, job};
}

}  // namespace

Framing::Framing(const Model& model, const ImageScenes& scenes, const locator::Sight& sight)
    : image(scenes), patch(patch_of(scenes.front(), sight)) {
  // Weaker detections say nothing, and only take time.
  constexpr double kFaintest = 0.05;
  constexpr size_t kMostWitnessed = 1000;
  const auto in_patches = [&](const Box& box) {
    return locator::clipped(box.scaled(1 / patch.width, 1 / patch.height), sight.grid);
  };
  const RegionModel& regions = model.regions;
  for (const Region& region : true_regions(image)) {
    if (region.crowd) {
      drawn.crowds.push_back(in_patches(region.box));
    } else {
      drawn.objects.push_back({in_patches(region.box), regions.labels.number_of(region.label)});
    }
  }
  for (const Scene& scene : image) {
    for (const Region& region : scene.regions) {
      for (const Claim& claim : region.claims) {
        const double score = sigmoid(regions.evidence.box_scale.to_log_odds(claim.score));
        const int label = regions.labels.number_of(claim.label);
        if (model.critic.hears_witness && label >= 0 && score >= kFaintest)
          witness.push_back({in_patches(region.box), label, static_cast<float>(score)});
      }
    }
  }
  std::ranges::stable_sort(witness, std::greater(), &critic::Sighting::score);
  witness.resize(std::min(witness.size(), kMostWitnessed));
}

Critique Framing::critique_from(Critique in_patches, uint64_t picture) const {
  Critique critique{critique_key(image, picture), {}, std::move(in_patches.unboxed)};
  auto next = in_patches.doubts.begin();
  for (const Region& region : true_regions(image)) {
    BoxDoubt& doubt = critique.doubts.emplace_back(region.crowd ? BoxDoubt() : *next++);
    doubt.mended = doubt.mended.scaled(patch.width, patch.height);
  }
  for (Unboxed& unboxed : critique.unboxed)
    unboxed.box = unboxed.box.scaled(patch.width, patch.height);
  return critique;
}

locator::Sight sight_of(const Model& model, const SceneContent& content, Job& job) {
  const backbone::Embedder embedder = model.regions.extractor.backbone.embedder();
  return locator::Sight::of(embedder.tokens_of(content, job),
                            model.detector.locator.projection.front(), content.pixels,
                            embedder.resolution);
}

Row present_by_looks(const Model& model, const Row& picture, int fold) {
  ImageEvidence evidence{.fold = fold};
  evidence.rows[ImageEvidence::kPicture] = picture;
  return model.of_region_labels(model.presence.probabilities(evidence));
}

Critique criticise(const Model& model, const ImageScenes& image, const SceneContent& content,
                   Job& job) {
  const ImageKey key = ImageKey::of(image.front(), content);
  const Critique* stored = model.critic.find(critique_key(image, key.picture));
  if (stored != nullptr && stored->doubts.size() == true_regions(image).size()) return *stored;
  const int fold = model.regions.folds.fold_of(key);
  const locator::Sight sight = sight_of(model, content, job);
  const locator::Look look = look_at(model, sight, fold, job);
  const Framing framing(model, image, sight);
  const critic::Testimony testimony(look, framing.drawn, framing.witness, model.critic.shapes);
  return framing.critique_from(
      model.critic.conclude(critic::hear(look, framing.drawn, testimony, fold),
                            framing.drawn.objects.size()),
      key.picture);
}

std::vector<Proposal> find_objects(const Model& model, const Scene& scene,
                                   const SceneContent& content, size_t count, bool in_context,
                                   Job& job) {
  if (content.pixels.empty()) return {};
  const ImageEvidence evidence = evidence_of_picture(model.regions, scene, content, job);
  const int fold = evidence.fold;
  const locator::Sight sight = sight_of(model, content, job);
  std::vector<Proposal> found =
      scored(model.detector,
             locate(model.regions, look_at(model, sight, fold, job).detect(),
                    present_by_looks(model, evidence.rows[ImageEvidence::kPicture], fold), fold),
             in_context);
  if (count > 0) found.resize(std::min(found.size(), count));
  const cv::Size2d patch = patch_of(scene, sight);
  for (Proposal& proposal : found) proposal.box = proposal.box.scaled(patch.width, patch.height);
  return found;
}

}  // namespace scene::vsim
