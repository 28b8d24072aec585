#include "core/models/tagger/tagger.h"

#include "core/archive/archive.h"

namespace scene::tagging {
namespace {

Row scores_of(const Tagger& tagger, const Scene& scene, const SceneContent& content,
              words::WordCache& cache, Job& job) {
  const int fold = tagger.folds.fold_of(ImageKey::of(scene, content));
  WorkingPicture picture(content.pixels);
  const auto histogram = [&] {
    return words::histogram(*words::cached_words(tagger.codebook, scene, picture, cache, job),
                            tagger.settings.graph);
  };
  if (tagger.classifier.empty()) {
    const std::span all(tagger.label_topics);
    const auto chosen = fold < tagger.folds.folds ? all.subspan(fold, 1) : all;
    const Document counted = histogram();
    Row sum = Row::Zero(tagger.labels.size());
    for (const LabelTopics& part : chosen) sum += part.scores_of(counted);
    return sum / chosen.size();
  }
  Matrix classic(1, 0);
  Matrix seen(1, 0);
  for (const Inputs& inputs : tagger.inputs) {
    classic = inputs.join(mixture_of(inputs.topics, tagger.settings.pairs, histogram()),
                          inputs.appearance.features_of(picture));
  }
  for (const TokenInputs& inputs : tagger.token_inputs) seen = inputs.features_of(content, job);
  return tagger.classifier.logits(side_by_side({&classic, &seen}), fold);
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
  const Row scores = scores_of(*this, scene, content, cache, job);
  const Row log_odds = scores.cwiseProduct(calibration.row(0)) + calibration.row(1);
  require_intact(log_odds.allFinite(), "its weights overflow");
  // Short of where a float would round to certainty.
  return log_odds.array().max(-30).min(12).logistic();
}

void Tagger::restore() const {
  require_intact((settings.classic ? !codebook.empty() && settings.codebook == codebook.settings
                                   : inputs.empty() && !classifier.empty()) &&
                     images >= std::ranges::max(labels.counts) && folds.folds > 0 &&
                     calibration.rows() == 2 && calibration.cols() == labels.size(),
                 "its labels or words");
  if (classifier.empty()) {
    const auto fits = [this](const LabelTopics& part) {
      return part.weights.cols() == labels.size() + 1;
    };
    require_intact(
        std::ssize(label_topics) == folds.folds && std::ranges::all_of(label_topics, fits),
        "its labels' topics");
    return;
  }
  const auto fits = [this](const Inputs& own) {
    return settings.pairs != kEdges || own.topics.terms.size() == codebook.tree.words;
  };
  require_intact(std::ssize(classifier.parts) == folds.folds &&
                     classifier.parts.front().classes() == labels.size() &&
                     std::ranges::all_of(inputs, fits),
                 "its classifier");
}

std::string describe(const Tagger& tagger) {
  Json info{{"kind", Tagger::kKind},
            {"options", tagger.settings.to_json()},
            {"images", tagger.images},
            {"labels", tagger.labels.size()}};
  const auto describe_topics = [&](const counts::Model& topics) {
    info["terms"] = topics.terms.size();
    info["iterations"] = topics.convergence.iterations;
    info["converged"] = topics.convergence.converged;
    tagger.codebook.recipe.describe(info);
  };
  if (!tagger.label_topics.empty()) describe_topics(tagger.label_topics.front().model);
  for (const TokenInputs& inputs : tagger.token_inputs) inputs.backbone.describe(info);
  for (const Inputs& inputs : tagger.inputs) {
    describe_topics(inputs.topics);
    if (!inputs.appearance.channels.empty()) inputs.appearance.recipe.describe(info);
  }
  if (tagger.fold_auc > 0) info["out_of_fold_auc"] = tagger.fold_auc;
  return info.dump();
}

}  // namespace scene::tagging
