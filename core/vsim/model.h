#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "core/features/extractor.h"
#include "core/learning/pool.h"
#include "core/metrics/classification.h"
#include "core/vsim/neighbor_lda.h"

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
  // Ascending, with how many training regions each has.
  std::vector<std::string> labels;
  std::vector<int32_t> label_counts;
  int32_t images = 0;
  // Labelled regions that max_regions kept out of training.
  int64_t regions_left_out = 0;
  Extractor extractor;
  FoldMap folds;

  References references;
  std::vector<NeighborLda> neighbor_models;
  FoldedNetwork region_network;
  Pool appearance_pool;
  FoldedNetwork surroundings_network;
  FoldedNetwork alike_network;
  Pool first_pool;

  // Pachinko allocation: one for each fold, which never saw it, and last one that saw all.
  std::vector<TopicModel> scene_topics;
  std::vector<ContextStage> rounds;
  // For when the other regions' labels are given.
  ContextStage known;
  std::vector<StageScore> scores;

  // Derived from label_counts.
  Row prior;
  Row log_prior;

  void derive_prior();
  // The model's number for a label, or -1.
  int label_index(const std::string& label) const;
  std::vector<int> labels_of(const Scene& scene) const;
  // Fails, naming the spaces that there are, if this is not one.
  const NeighborLda& neighbor_model(const std::string& space) const;

  static auto fields(auto& self) {
    return std::tie(self.settings, self.labels, self.label_counts, self.images,
                    self.regions_left_out, self.extractor, self.folds, self.references,
                    self.neighbor_models, self.region_network, self.appearance_pool,
                    self.surroundings_network, self.alike_network, self.first_pool,
                    self.scene_topics, self.rounds, self.known, self.scores);
  }
  void restore();
};

// The options, sizes, convergence, learnt weights and out-of-fold scores, as JSON.
std::string describe(const Model& model);

}  // namespace scene::vsim
