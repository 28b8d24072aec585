#include "core/models/tagger/tagger.h"

#include "core/archive/archive.h"

namespace scene::tagging {
namespace {

Row scores_of(const Tagger& tagger, const Document& histogram, WorkingPicture& picture, int fold) {
  if (tagger.inputs.empty()) {
    const std::span all(tagger.label_topics);
    const auto chosen = fold < tagger.folds.folds ? all.subspan(fold, 1) : all;
    Row sum = Row::Zero(tagger.labels.size());
    for (const LabelTopics& part : chosen) sum += part.scores_of(histogram);
    return sum / chosen.size();
  }
  const Inputs& inputs = tagger.inputs.front();
  return tagger.classifier.logits(
      inputs.join(mixture_of(inputs.topics, tagger.settings.pairs, histogram),
                  inputs.appearance.features_of(picture)),
      fold);
}

}  // namespace

Matrix Inputs::join(const Matrix& mixtures, const Matrix& looks) const {
  const Matrix standard = (mixtures.cwiseSqrt().rowwise() - mean) * scale.asDiagonal();
  return side_by_side({&standard, &looks});
}

void Inputs::restore() const {
  require_intact(topics.super_prior.size() == 1 && mean.size() == topics.topics() &&
                     scale.size() == mean.size(),
                 "its inputs");
}

Row Tagger::probabilities(const Scene& scene, const SceneContent& content, words::WordCache& cache,
                          Job& job) const {
  if (content.pixels.empty()) return (labels.count_row().array() + 0.5F) / (images + 1.0F);
  WorkingPicture picture(content.pixels);
  const Row scores = scores_of(
      *this,
      words::histogram(*words::cached_words(codebook, scene, picture, cache, job), settings.graph),
      picture, folds.fold_of(ImageKey::of(scene, content)));
  const Row log_odds = scores.cwiseProduct(calibration.row(0)) + calibration.row(1);
  require_intact(log_odds.allFinite(), "its weights overflow");
  // Short of where a float would round to certainty.
  return log_odds.array().max(-30).min(12).logistic();
}

void Tagger::restore() const {
  require_intact(settings.codebook == codebook.settings &&
                     images >= std::ranges::max(labels.counts) && folds.folds > 0 &&
                     calibration.rows() == 2 && calibration.cols() == labels.size(),
                 "its labels or words");
  if (inputs.empty()) {
    const auto fits = [this](const LabelTopics& part) {
      return part.weights.cols() == labels.size() + 1;
    };
    require_intact(
        std::ssize(label_topics) == folds.folds && std::ranges::all_of(label_topics, fits),
        "its labels' topics");
    return;
  }
  require_intact(
      std::ssize(classifier.parts) == folds.folds &&
          classifier.parts.front().classes() == labels.size() &&
          (settings.pairs != kEdges || inputs.front().topics.terms.size() == codebook.tree.words),
      "its classifier");
}

std::string describe(const Tagger& tagger) {
  Json info{{"kind", Tagger::kKind},
            {"options", tagger.settings.to_json()},
            {"images", tagger.images},
            {"labels", tagger.labels.size()}};
  const counts::Model& topics =
      tagger.inputs.empty() ? tagger.label_topics.front().model : tagger.inputs.front().topics;
  info["terms"] = topics.terms.size();
  info["iterations"] = topics.convergence.iterations;
  info["converged"] = topics.convergence.converged;
  tagger.codebook.recipe.describe(info);
  for (const Inputs& inputs : tagger.inputs) {
    if (!inputs.appearance.channels.empty()) inputs.appearance.recipe.describe(info);
  }
  if (tagger.fold_auc > 0) info["out_of_fold_auc"] = tagger.fold_auc;
  return info.dump();
}

}  // namespace scene::tagging
