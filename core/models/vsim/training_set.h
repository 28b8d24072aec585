#pragma once

#include "core/features/groups/groups.h"
#include "core/models/vsim/model.h"

namespace scene::vsim {

// What a model is trained on. It is shuffled by name, so that any first few are a fair sample.
struct TrainingSet {
  std::vector<ImageScenes> images;
  // Labelled pictures past max_regions, until the folds are dealt.
  std::vector<ImageScenes> left_out;
  // First the scenes with labelled regions, without their crowds. Then whole_picture() of each
  // image that has only tags.
  std::vector<Scene> scenes;
  size_t region_scenes = 0;
  // For each image, the places of its scenes in `scenes`.
  std::vector<std::vector<size_t>> scenes_of_image;
  // For each scene.
  std::vector<SceneState> states;
  std::vector<uint64_t> keys;
};

// Applies max_regions. Sets the model's labels, its scales, and which evidence it learns from.
TrainingSet choose_training_set(std::vector<ImageScenes> images, Model& model);

// Completes the model's extractor, and sets its folds and the set's states and keys. `seen` is
// called once for each scene, from any thread.
void extract_features(TrainingSet& set, const ContentLoader& load, groups::Caches& caches,
                      const std::function<void(size_t, const SceneContent&)>& seen, Model& model,
                      Job& job);

}  // namespace scene::vsim
