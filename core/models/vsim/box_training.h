#pragma once

#include "core/models/locator/training.h"
#include "core/models/vsim/training_set.h"

namespace scene::vsim {

// Trains the locator and the critic. It takes its sights while the features are extracted, so that
// the backbone sees each picture once.
class BoxTrainer {
 public:
  // Chooses its pictures, which are none if the model is to have no locator.
  BoxTrainer(const TrainingSet& set, const ContentLoader& load, Model& model, Job& job);

  bool has_work() const { return !lessons_.empty(); }
  // For each scene of the set, from any thread.
  void see(size_t scene, const SceneContent& content);
  // Once the folds are dealt, and presence is learnt.
  void train();

 private:
  const SceneState& state_of(size_t lesson) const;

  const TrainingSet& set_;
  Model& model_;
  Job& job_;
  std::vector<locator::Lesson> lessons_;
  std::vector<size_t> image_of_lesson_;
  std::map<size_t, size_t> lesson_of_scene_;
};

}  // namespace scene::vsim
