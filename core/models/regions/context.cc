#include "core/models/regions/context.h"

#include "core/base/hash.h"
#include "core/features/classic/geometry.h"
#include "core/kernels/elementwise.h"
#include "core/kernels/products.h"

namespace scene::vsim {
namespace {

constexpr int kFoldInSweeps = 4;
// With more labels than this, several share a column of the context network's input.
constexpr Index kLabelColumns = 128;

Matrix with_labels(Matrix beliefs, const std::vector<int>& labels) {
  for (Index region = 0; region < beliefs.rows(); ++region) {
    if (labels[region] >= 0) beliefs.row(region) = Row::Unit(beliefs.cols(), labels[region]);
  }
  return beliefs;
}

// Regions x topics, from the other regions' given labels. Each is folded in without its own, so
// that not even a trace of it comes back through the others.
Matrix topics_from_labels(const TopicModel& topics, const SceneState& scene, Job& job) {
  std::vector<int32_t> given = scene.labels;
  std::erase(given, -1);
  const Document all = count_terms(std::move(given));
  std::map<int, Row> without;
  Matrix mixtures(scene.regions(), topics.topics());
  for (Index region = 0; region < scene.regions(); ++region) {
    const int own = scene.labels[region];
    if (!without.contains(own)) {
      Document others = all;
      for (TermCount& entry : others) entry.count -= entry.term == own ? 1 : 0;
      std::erase_if(others, [](const TermCount& entry) { return entry.count == 0; });
      without[own] = fold_in(topics, tokens_of(topics, others), kFoldInSweeps).topics();
      job.checkpoint();
    }
    mixtures.row(region) = without[own];
  }
  return mixtures;
}

Matrix pam_term(const RegionModel& model, const SceneState& scene, Others others, int round,
                Job& job) {
  const TopicModel& topics = model.scene_topics[scene.fold];
  Matrix mixtures;
  if (others == Others::kKnown) {
    mixtures = topics_from_labels(topics, scene, job);
  } else if (model.settings.samples > 0) {
    Random random(hash_of(model.settings.seed, scene.key.picture, round));
    mixtures = impute_and_leave_out(topics, scene.beliefs, model.settings.samples, random, job);
  } else {
    mixtures =
        fold_in(topics, uncertain_tokens(model, topics, scene.beliefs), kFoldInSweeps).left_out;
  }
  return log_ratios(product(mixtures, topics.term_given_topic.transpose()), model.prior);
}

// How much commoner each label is among a region's fellows than in the corpus.
Matrix same_label_term(const Matrix& sums, const Row& prior) {
  Matrix shares = sums.rowwise() + prior;
  shares.array().colwise() /= shares.rowwise().sum().array();
  return log_ratios(shares, prior);
}

}  // namespace

void relate(const RegionModel& model, SceneState& scene, Job& job) {
  if (model.alike_network.empty()) return;
  scene.fellows.clear();
  for (Index region = 0; region < scene.regions(); ++region) {
    Fellows& fellows = scene.fellows.emplace_back(fellows_of(scene.features, region));
    if (fellows.regions.empty()) continue;
    // To the fourth power, so that one sure match outweighs many doubtful ones.
    fellows.weights.row(kAlike) =
        (4 * model.alike_network.predict(fellows.pairs, scene.fold).col(1).array().max(-5)).exp();
    fellows.pairs = {};
    job.checkpoint();
  }
}

ContextSums sum_context(const SceneState& scene, Others others) {
  const Matrix beliefs =
      others == Others::kKnown ? with_labels(scene.beliefs, scene.labels) : scene.beliefs;
  ContextSums sums{std::vector(kRelationCount, Matrix(beliefs.rows(), beliefs.cols()))};
  Matrix of_region;
  for (Index region = 0; region < scene.regions(); ++region) {
    const Fellows& fellows = scene.fellows[region];
    multiply(fellows.weights, beliefs(fellows.regions, Eigen::all), of_region);
    for (Index relation = 0; relation < kRelationCount; ++relation) {
      sums.by_relation[relation].row(region) = of_region.row(relation);
    }
  }
  return sums;
}

NetworkInputs context_inputs(const SceneState& scene, const ContextSums& sums, Others others) {
  // The later relations add nothing here that kAlike does not.
  std::vector<Matrix> counts;
  for (Index relation = 0; relation <= kAlike; ++relation) {
    counts.emplace_back(2 * wrapped(sums.by_relation[relation], kLabelColumns).cwiseSqrt());
  }
  if (others == Others::kKnown)
    counts.emplace_back(2 * wrapped(scene.tags, kLabelColumns).replicate(scene.regions(), 1));
  const Matrix geometry = expanded_geometry(scene.features.boxes);
  const Matrix layout = layout_features(scene.features.boxes);
  std::vector parts{&geometry, &layout};
  for (const Matrix& part : counts) parts.push_back(&part);
  return {side_by_side(parts), {}};
}

Tokens uncertain_tokens(const RegionModel& model, const TopicModel& topics, const Matrix& beliefs) {
  return {product(Matrix(beliefs.array().rowwise() / model.prior.array()), topics.term_given_topic),
          Row::Ones(beliefs.rows())};
}

Terms context_terms(const RegionModel& model, const Stage& stage, const SceneState& scene,
                    Others others, int round, Job& job) {
  Terms terms = no_terms(model, scene);
  terms.add("pam", pam_term(model, scene, others, round, job));
  if (others == Others::kKnown && model.evidence.tags)
    terms.add("tag", scene.tagged.replicate(scene.regions(), 1));
  if (stage.network.empty()) return terms;
  const ContextSums sums = sum_context(scene, others);
  terms.add("context_network", network_term(model, stage.network,
                                            context_inputs(scene, sums, others).rows, scene.fold));
  for (const auto& [name, relation] : {std::pair{"same_label", kAny},
                                       {"same_label:near", kNear},
                                       {"same_label:inside", kInside},
                                       {"same_label:holds", kHolds},
                                       {"same_label:alike", kAlike},
                                       {"same_label:size", kSimilarSize},
                                       {"same_label:look", kSimilarLook}}) {
    terms.add(name, same_label_term(sums.by_relation[relation], model.prior));
  }
  terms.add("present", sums.by_relation[kAny].cwiseMin(1.0F));
  terms.add("present:alike", sums.by_relation[kAlike].cwiseSqrt());
  return terms;
}

}  // namespace scene::vsim
