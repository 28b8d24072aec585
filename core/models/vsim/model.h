#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "core/learning/classification.h"
#include "core/learning/pool.h"
#include "core/models/norms/norms.h"
#include "core/models/presence/presence.h"
#include "core/models/regions/evidence.h"
#include "core/models/regions/extractor.h"
#include "core/models/regions/neighbor_lda.h"
#include "core/models/vsim/gallery.h"

namespace scene::vsim {

// Updates each region from what is believed, or known, of the others.
struct ContextStage {
  FoldedNetwork network;
  Pool pool;
  // The same without the region's own evidence. Only stages that give a final answer have one.
  Pool context_pool;

  static auto fields(auto& self) { return std::tie(self.network, self.pool, self.context_pool); }
};

// How well one stage did on the training regions, out of fold.
struct StageScore {
  std::string stage;
  ClassificationSummary summary;

  static auto fields(auto& self) { return std::tie(self.stage, self.summary); }
};

// docs/models.md describes the stages. The members are stored in this order.
struct Model {
  static constexpr const char* kKind = "vsim";

  Settings settings;
  // Those of the regions or, if training had none with a label, of the tags.
  Labels labels;
  // Labelled regions and tags that max_regions kept out of training.
  int64_t regions_left_out = 0;
  Extractor extractor;
  FoldMap folds;
  LearntEvidence evidence;
  ScoreScale box_scale;
  ScoreScale image_scale;
  // Pachinko allocation: one for each fold, which never saw it, and last one that saw all.
  std::vector<TopicModel> scene_topics;
  Gallery gallery;

  // The stages that label regions. All are empty if training had none with a label.
  References references;
  std::vector<NeighborLda> neighbor_models;
  FoldedNetwork region_network;
  Pool appearance_pool;
  FoldedNetwork surroundings_network;
  FoldedNetwork alike_network;
  Pool first_pool;
  std::vector<ContextStage> rounds;
  // For when the other regions' labels are given.
  ContextStage known;
  std::vector<StageScore> scores;
  FoldedNetwork objectness;

  // Weights for claim_features(): a row for each fold, and a last one.
  Matrix rescoring;
  Presence presence;
  FoldedNetwork completion;
  audit::Norms norms;

  // Derived from the labels' counts.
  Row prior;
  Row log_prior;

  void derive_prior();
  bool has_regions() const { return !rounds.empty(); }
  // Fails, saying why, unless it has.
  void require_regions() const;
  // The model's number for each region's label, or -1; and those of the tags that it knows.
  std::vector<int> labels_of(const Scene& scene) const;
  std::vector<int> tags_of(const Scene& scene) const;
  // Fails, naming the spaces that there are, if this is not one.
  const NeighborLda& neighbor_model(const std::string& space) const;

  static auto fields(auto& self) {
    return std::tie(self.settings, self.labels, self.regions_left_out, self.extractor, self.folds,
                    self.evidence, self.box_scale, self.image_scale, self.scene_topics,
                    self.gallery, self.references, self.neighbor_models, self.region_network,
                    self.appearance_pool, self.surroundings_network, self.alike_network,
                    self.first_pool, self.rounds, self.known, self.scores, self.objectness,
                    self.rescoring, self.presence, self.completion, self.norms);
  }
  void restore();
};

// The options, sizes, convergence, learnt weights and out-of-fold scores, as JSON.
std::string describe(const Model& model);

}  // namespace scene::vsim
