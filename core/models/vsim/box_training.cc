#include "core/models/vsim/box_training.h"

#include "core/base/hash.h"
#include "core/models/critic/training.h"
#include "core/models/vsim/boxes.h"

namespace scene::vsim {
namespace {

// Of the sights that are held, at about 300 bytes each.
constexpr size_t kMostPatches = 4'000'000;
constexpr size_t kFewestPictures = 30;

}  // namespace

BoxTrainer::BoxTrainer(const TrainingSet& set, const ContentLoader& load, Model& model, Job& job)
    : set_(set), model_(model), job_(job) {
  const backbone::Backbone& backbone = model.regions.extractor.backbone;
  if (backbone.empty() || model.regions.settings.detector_epochs == 0 ||
      !model.why_too_small().empty())
    return;
  const size_t side = std::max(1, backbone.resolution / backbone.network.patch);
  std::vector<Scene> scenes;
  for (size_t image = 0; image < set.images.size() && scenes.size() * side * side < kMostPatches;
       ++image) {
    const size_t scene = set.scenes_of_image[image].front();
    if (!set.scenes[scene].has_pixels ||
        std::ranges::none_of(true_regions(set.images[image]), &Region::is_judged))
      continue;
    lesson_of_scene_[scene] = scenes.size();
    image_of_lesson_.push_back(image);
    scenes.push_back(set.scenes[scene]);
  }
  if (scenes.size() < kFewestPictures) return;
  lessons_.resize(scenes.size());
  model.detector.locator.projection = {locator::learn_token_projection(
      scenes, load, backbone.embedder(), model.regions.settings.seed, job)};
}

void BoxTrainer::see(size_t scene, const SceneContent& content) {
  if (const auto lesson = lesson_of_scene_.find(scene);
      has_work() && lesson != lesson_of_scene_.end())
    lessons_[lesson->second].sight = sight_of(model_, content, job_);
}

const SceneState& BoxTrainer::state_of(size_t lesson) const {
  return set_.states[set_.scenes_of_image[image_of_lesson_[lesson]].front()];
}

void BoxTrainer::train() {
  const RegionModel& regions = model_.regions;
  const Settings& settings = regions.settings;
  critic::Critic& critic = model_.critic;
  critic.hears_witness = regions.evidence.box_claims;
  std::vector<Framing> framings;
  for (locator::Lesson& lesson : lessons_) {
    lesson.fold = state_of(framings.size()).fold;
    framings.emplace_back(model_, set_.images[image_of_lesson_[framings.size()]], lesson.sight);
    lesson.drawn = framings.back().drawn;
  }
  locator::Locator& locator = model_.detector.locator;
  locator.parts = locator::learn_parts(lessons_, regions.labels.size(), settings.folds,
                                       settings.detector_epochs == Settings::kByCorpus
                                           ? std::nullopt
                                           : std::optional(settings.detector_epochs),
                                       settings.seed, job_);

  critic.shapes = critic::usual_shapes(lessons_, regions.labels.size());
  const float faults = critic::faults_to_plant(lessons_);
  std::vector<critic::Hearing> hearings(lessons_.size());
  std::vector<MatchedClaims> located(lessons_.size());
  job_.run("finding objects", lessons_.size(), [&](size_t index) {
    auto& [fold, sight, drawn] = lessons_[index];
    const SceneState& state = state_of(index);
    const locator::Look look(locator.parts_for(fold, settings.folds), std::exchange(sight, {}),
                             job_);
    const critic::Testimony testimony(look, drawn, framings[index].witness, critic.shapes);
    hearings[index] = critic::hear(look, drawn, testimony, fold,
                                   {faults, hash_of(settings.seed, state.key.picture)});
    located[index] =
        match_located(locate(regions, testimony.detections(),
                             present_by_looks(model_, state.features.picture(), fold), fold),
                      drawn);
  });
  model_.detector.scoring = fit_scoring(located, job_);

  critic::learn_to_criticise(hearings, settings.folds, settings.seed, critic, job_);
  if (!critic.is_trained()) return;
  critic.critiques.resize(lessons_.size());
  job_.run("judging the boxes", lessons_.size(), [&](size_t index) {
    critic.critiques[index] = framings[index].critique_from(
        critic.conclude(hearings[index], lessons_[index].drawn.objects.size()),
        state_of(index).key.picture);
  });
  std::ranges::stable_sort(critic.critiques, {}, &Critique::key);
}

}  // namespace scene::vsim
