#pragma once

#include <cstdint>

#include "core/base/options.h"

namespace scene::vsim {

// The options of scene_train('vsim') that shape the model. docs/sql.md describes each.
struct Settings {
  // The paper's system: three spaces, radius neighbourhoods, nnLDA and PAM alone, Gibbs sampling,
  // moment matching and sampled augmentation.
  bool paper = false;
  int64_t seed = 0;
  int32_t topics = 50;
  int32_t super_topics = 20;
  int32_t visual_topics = 50;
  int32_t iterations = 200;
  int32_t neighbors = 50;
  int32_t rounds = 1;
  // Of data augmentation in each round; zero for expectations.
  int32_t samples = 0;
  int32_t folds = 4;
  int32_t max_regions = 200'000;
  // Zero for no detector, and kByCorpus to leave it to the corpus's size.
  static constexpr int32_t kByCorpus = -1;
  int32_t detector_epochs = kByCorpus;
  // Whether the classic features are computed. A backbone makes them needless.
  bool classic = true;
  // The terms that the pools leave out, by the names before their colons.
  std::vector<std::string> without = {};

  static Settings from(Options& options, bool has_backbone);
  nlohmann::json to_json() const;

  static void fields(auto& self, auto&& field) {
    field("paper", self.paper);
    field("seed", self.seed);
    field("topics", self.topics);
    field("super_topics", self.super_topics);
    field("visual_topics", self.visual_topics);
    field("iterations", self.iterations);
    field("neighbors", self.neighbors);
    field("rounds", self.rounds);
    field("samples", self.samples);
    field("folds", self.folds);
    field("max_regions", self.max_regions);
    field("classic", self.classic);
    field("without", self.without);
    field("detector_epochs", self.detector_epochs);
  }
  void restore() const;
};

}  // namespace scene::vsim
