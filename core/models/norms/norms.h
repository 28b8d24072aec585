#pragma once

#include "core/models/norms/box_norms.h"
#include "core/models/norms/lookalikes.h"
#include "core/models/norms/noise.h"

namespace scene::vsim {

// The part of a model that says what is usual in its corpus.
struct Norms {
  Noise region_noise;
  Noise tag_noise;
  // One for each fold, which never saw it, and last one that saw all.
  std::vector<BoxNorms> boxes;
  std::vector<Lookalike> lookalikes;
  // Of the training images, in order of key, so that auditing them takes no inference.
  std::vector<Judgement> judgements;

  const Judgement* find(uint64_t key) const;
  // Fails unless every label's number is below these.
  void require_labels(Index of_regions, Index of_images) const;

  static void fields(auto& self, auto&& field) {
    field("region_noise", self.region_noise);
    field("tag_noise", self.tag_noise);
    field("boxes", self.boxes);
    field("lookalikes", self.lookalikes);
    field("judgements", self.judgements);
  }
};

}  // namespace scene::vsim
