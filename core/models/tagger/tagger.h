#pragma once

#include "core/corpus/folds.h"
#include "core/corpus/labels.h"
#include "core/corpus/predictions.h"
#include "core/learning/folded_network.h"
#include "core/models/tagger/appearance.h"
#include "core/models/tagger/dictionary.h"
#include "core/models/tagger/token_inputs.h"

namespace scene::tagging {

// What the classifier reads of a picture, unless it is the author-topic model.
struct Inputs {
  counts::Model topics;
  // Standardise the roots of the topics' weights.
  Row mean;
  Row scale;
  Appearance appearance;

  Index length() const { return mean.size() + appearance.length(); }
  // A row an image.
  Matrix join(const Matrix& mixtures, const Matrix& looks) const;

  static void fields(auto& self, auto&& field) {
    field("topics", self.topics);
    field("mean", self.mean);
    field("scale", self.scale);
    field("appearance", self.appearance);
  }
  void restore() const;
};

// Tags whole pictures. docs/tagging.md describes it.
struct Tagger {
  static constexpr const char* kKind = "tagger";

  Settings settings;
  // Counted in images.
  Labels labels;
  int32_t images = 0;
  // Empty without the classic features.
  words::Codebook codebook;
  FoldMap folds;
  // Either a classifier for each fold, which reads one set of inputs of either kind or of both; or
  // the labels' topics for each fold.
  std::vector<Inputs> inputs;
  std::vector<TokenInputs> token_inputs;
  FoldedNetwork classifier;
  std::vector<LabelTopics> label_topics;
  // For each label, the slope and the offset that turn a score into log odds.
  Matrix calibration;
  // The mean over labels of the ROC AUC on the training images, out of fold; or zero without one.
  double fold_auc = 0;

  // P(the label is in the image). Without a picture, that is how often it was in training.
  Row probabilities(const Scene& scene, const SceneContent& content, words::WordCache& cache,
                    Job& job) const;

  static void fields(auto& self, auto&& field) {
    field("settings", self.settings);
    field("labels", self.labels);
    field("images", self.images);
    field("codebook", self.codebook);
    field("folds", self.folds);
    field("inputs", self.inputs);
    field("classifier", self.classifier);
    field("label_topics", self.label_topics);
    field("calibration", self.calibration);
    field("fold_auc", self.fold_auc);
    field("token_inputs", self.token_inputs);
  }
  void restore() const;
};

// Applies a tagger.
class Scorer : public PresencePredictor {
 public:
  Scorer(const Tagger& tagger, words::WordCache& cache, Job& job)
      : tagger_(tagger), cache_(cache), job_(job) {}

  const Labels& image_labels() const override { return tagger_.labels; }
  Row presence(const ImageScenes& image, const ImageContent& content) override {
    return tagger_.probabilities(image.front(), content.front(), cache_, job_);
  }

 private:
  const Tagger& tagger_;
  words::WordCache& cache_;
  Job& job_;
};

// The options, sizes and out-of-fold score, as JSON.
std::string describe(const Tagger& tagger);

}  // namespace scene::tagging
