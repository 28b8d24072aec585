#pragma once

#include <string>
#include <vector>

#include "core/learning/classification.h"
#include "core/learning/pool.h"
#include "core/models/regions/evidence.h"
#include "core/models/regions/extractor.h"
#include "core/models/regions/neighbor_lda.h"

namespace scene::vsim {

// What the networks read of a region's fellows and of the scene's layout. In version 1, crowds
// were among the fellows once the model was trained.
inline constexpr KnownRecipe kContextRecipe{"context", 2};

// What is learnt for one step of stages.h.
struct Stage {
  // Empty in the paper's preset.
  FoldedNetwork network;
  Pool pool;
  // The same without the region's own evidence. Only stages that give a final answer have one.
  Pool context_pool;

  static void fields(auto& self, auto&& field) {
    field("network", self.network);
    field("pool", self.pool);
    field("context_pool", self.context_pool);
  }
};

// How well one stage did on the training regions, out of fold.
struct StageScore {
  std::string stage;
  ClassificationSummary summary;

  static void fields(auto& self, auto&& field) {
    field("stage", self.stage);
    field("summary", self.summary);
  }
};

// Labels the regions of a scene. docs/models.md describes it.
struct RegionModel {
  FeatureRecipe<kContextRecipe> recipe;
  Settings settings;
  // Those of the regions or, if training had none with a label, of the tags.
  Labels labels;
  // Labelled regions and tags that max_regions kept out of training.
  int64_t left_out = 0;
  Extractor extractor;
  FoldMap folds;
  LearntEvidence evidence;
  // Pachinko allocation: one for each fold, which never saw it, and last one that saw all.
  std::vector<TopicModel> scene_topics;

  // All of these are empty if training had no region with a label.
  References references;
  std::vector<NeighborLda> neighbor_models;
  Stage appearance;
  Stage surroundings;
  FoldedNetwork alike_network;
  std::vector<Stage> rounds;
  // For when the other regions' labels are given.
  Stage known;
  std::vector<StageScore> scores;

  // Not stored here: the labels of whole images, which tags are counted by.
  Labels image_labels;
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
  // That of the space, failing if there is none. Without a space, the backbone's, or else all.
  std::vector<const NeighborLda*> neighbor_models_for(
      const std::optional<std::string>& space) const;

  static void fields(auto& self, auto&& field) {
    field("recipe", self.recipe);
    field("settings", self.settings);
    field("labels", self.labels);
    field("left_out", self.left_out);
    field("extractor", self.extractor);
    field("folds", self.folds);
    field("evidence", self.evidence);
    field("scene_topics", self.scene_topics);
    field("references", self.references);
    field("neighbor_models", self.neighbor_models);
    field("appearance", self.appearance);
    field("surroundings", self.surroundings);
    field("alike_network", self.alike_network);
    field("rounds", self.rounds);
    field("known", self.known);
    field("scores", self.scores);
  }
  void restore();
};

}  // namespace scene::vsim
