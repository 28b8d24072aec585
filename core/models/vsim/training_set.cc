#include "core/models/vsim/training_set.h"

#include <set>

#include "core/base/hash.h"
#include "core/base/limits.h"
#include "core/features/groups/dealing.h"
#include "core/models/vsim/judgement.h"

namespace scene::vsim {
namespace {

using Counts = std::map<std::string, int32_t>;

// The labelled pictures that it passes over go to `left_out`.
std::vector<ImageScenes> choose_images(std::vector<ImageScenes> images,
                                       std::vector<ImageScenes>& left_out, Model& model) {
  std::vector<std::tuple<uint64_t, std::string_view, ImageScenes*>> order;
  order.reserve(images.size());
  for (ImageScenes& image : images) {
    order.emplace_back(hash_of(model.regions.settings.seed, image.front().image),
                       image.front().image, &image);
  }
  std::ranges::sort(order);
  Counts examples;
  Counts images_with;
  std::vector<ImageScenes> chosen;
  size_t taken = 0;
  for (const auto& [hash, name, image] : order) {
    const std::vector<std::string> labels = judged_labels(*image);
    // Past the budget, an image still comes in for a label that has few examples so far.
    constexpr int kFewExamples = 20;
    const auto is_wanted = [&](const std::string& label) {
      return std::cmp_less(taken, model.regions.settings.max_regions) ||
             examples[label] < kFewExamples;
    };
    if (std::ranges::none_of(labels, is_wanted)) {
      model.regions.left_out += std::ssize(labels);
      if (!labels.empty() && image->front().has_pixels) left_out.push_back(std::move(*image));
      continue;
    }
    for (const std::string& label : labels) ++examples[label];
    for (const std::string& label : std::set(labels.begin(), labels.end())) ++images_with[label];
    for (const Scene& scene : *image) taken += scene.is_judged() ? scene.regions.size() : 0;
    taken += std::ranges::any_of(*image, &Scene::is_judged) ? 0 : labels.size();
    chosen.push_back(std::move(*image));
  }
  if (chosen.empty()) fail("nothing to train on: no chosen region or image has a given label");
  if (images_with.size() > limits::kLabels) {
    fail("the corpus has ", images_with.size(), " labels; the limit is ", limits::kLabels);
  }
  model.regions.image_labels = model.presence.labels = Labels::of(images_with);
  model.presence.images = static_cast<int32_t>(chosen.size());
  return chosen;
}

void survey_evidence(const TrainingSet& set, Model& model) {
  std::vector<double> box_scores;
  std::vector<double> image_scores;
  for (size_t index = 0; index < set.scenes.size(); ++index) {
    const Scene& scene = set.scenes[index];
    for (const BoxClaim& claim : scene.box_claims) box_scores.push_back(claim.claim.score);
    for (const Claim& claim : scene.claims) image_scores.push_back(claim.score);
    if (index >= set.region_scenes) continue;
    model.regions.evidence.box_claims |= !scene.box_claims.empty();
    model.regions.evidence.image_claims |= !scene.claims.empty();
    model.regions.evidence.tags |= !scene.tags.empty();
  }
  model.regions.evidence.box_scale = ScoreScale::of(box_scores);
  model.regions.evidence.image_scale = ScoreScale::of(image_scores);
}

// Also of the pictures that were left out, so that those of a trained shot are judged by its fold.
PictureLeaders leaders_of(TrainingSet& set, const ContentLoader& load, int folds,
                          groups::Caches& caches, Job& job) {
  const size_t chosen = set.images.size();
  std::ranges::move(set.left_out, std::back_inserter(set.images));
  PictureLeaders leaders = groups::find_leaders(set.images, load, folds, caches, job);
  set.images.resize(chosen);
  set.left_out = {};
  return leaders;
}

// Those of every scene as it is stored, detections and crowds included, since each must lead to its
// image's fold. `trained` has one for each of the set's scenes, and gives the order.
std::vector<ImageKey> keys_to_deal(const TrainingSet& set, std::span<const ImageKey> trained) {
  std::map<size_t, size_t> image_of_first;
  for (size_t image = 0; image < set.images.size(); ++image)
    image_of_first[set.scenes_of_image[image].front()] = image;
  std::vector<ImageKey> keys;
  for (const auto& [first, image] : image_of_first) {
    for (const Scene& scene : set.images[image])
      keys.push_back({trained[first].name, trained[first].picture, marks_of(scene)});
  }
  return keys;
}

}  // namespace

TrainingSet choose_training_set(std::vector<ImageScenes> images, Model& model) {
  TrainingSet set;
  set.images = choose_images(std::move(images), set.left_out, model);
  set.scenes_of_image.resize(set.images.size());
  Counts counts;
  for (size_t image = 0; image < set.images.size(); ++image) {
    for (const Scene& scene : set.images[image]) {
      if (!scene.is_judged()) continue;
      set.scenes_of_image[image].push_back(set.scenes.size());
      std::erase_if(set.scenes.emplace_back(scene).regions, std::mem_fn(&Region::crowd));
      for (const Region& region : set.scenes.back().regions) {
        if (region.is_judged()) ++counts[region.label];
      }
    }
  }
  set.region_scenes = set.scenes.size();
  for (size_t image = 0; image < set.images.size(); ++image) {
    if (!set.scenes_of_image[image].empty()) continue;
    set.scenes_of_image[image].push_back(set.scenes.size());
    set.scenes.push_back(whole_picture(set.images[image].front()));
  }
  model.regions.labels = counts.empty() ? model.presence.labels : Labels::of(counts);
  model.regions.derive_prior();
  survey_evidence(set, model);
  return set;
}

void extract_features(TrainingSet& set, const ContentLoader& load, groups::Caches& caches,
                      const std::function<void(size_t, const SceneContent&)>& seen, Model& model,
                      Job& job) {
  // The region that stands for a whole picture is not stored.
  const ContentLoader load_any = [&](const Scene& scene) {
    return scene.is_judged() ? load(scene) : load({scene.image_id, scene.image}).with_boxes(1);
  };
  std::vector<ImageKey> image_keys(set.scenes.size());
  set.keys.resize(set.scenes.size());
  const Settings& settings = model.regions.settings;
  Extractor& extractor = model.regions.extractor;
  if (settings.classic)
    extractor.vocabulary =
        learn_vocabulary(set.scenes, load_any, settings.paper, settings.seed, job);
  std::vector<SceneFeatures> learnt =
      learn_spaces(set.scenes, load_any, settings.seed, extractor, job,
                   [&](size_t scene, const SceneContent& content) {
                     image_keys[scene] = ImageKey::of(set.scenes[scene], content);
                     set.keys[scene] = hash_of_inputs(set.scenes[scene], content, true);
                     seen(scene, content);
                   });
  model.regions.folds = FoldMap::deal(keys_to_deal(set, image_keys), settings.folds,
                                      leaders_of(set, load, settings.folds, caches, job));
  set.states.resize(set.scenes.size());
  job.run("reading the evidence", set.scenes.size(), [&](size_t scene) {
    SceneState& state = set.states[scene];
    state.features = std::move(learnt[scene]);
    state.key = image_keys[scene];
    // The one box of a whole picture is no mark of it.
    state.fold = model.regions.folds.fold_of({state.key.name, state.key.picture});
    read_evidence(model.regions, set.scenes[scene], true, state, job);
  });
}

}  // namespace scene::vsim
