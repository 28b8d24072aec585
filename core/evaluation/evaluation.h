#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/corpus/predictions.h"
#include "core/corpus/unknown_labels.h"

namespace scene::evaluation {

struct Metric {
  std::string name;
  // Empty for the whole corpus.
  std::string label;
  std::optional<double> value;
};

struct Subject {
  // As the option source leaves them, and the same with all their sources.
  std::span<const ImageScenes> images;
  std::span<const ImageScenes> truths;
  PresencePredictor& of_images;
  // Null for a model of whole images.
  Predictor* of_regions;
  bool use_labels;
  Job& job;
  // Counts the labels of the whole database, whichever images were chosen.
  std::function<LabelUses()> label_uses;
};

// Whatever the images allow, with the figures for the whole corpus first. Fails if that is nothing,
// or if the model does not know the labels.
std::vector<Metric> evaluate(const Subject& subject, const ContentLoader& load);

}  // namespace scene::evaluation
