#pragma once

#include "core/models/norms/box_norms.h"
#include "core/models/norms/lookalikes.h"
#include "core/models/norms/noise.h"

namespace scene::audit {

// Apart from wrong labels, nothing less likely than this is ever listed.
constexpr float kLeastScore = 0.05F;

struct Omission {
  int32_t label = 0;
  // The probability that it is there, and was left out.
  float score = 0;

  static auto fields(auto& self) { return std::tie(self.label, self.score); }
};

// What a model thinks of one image's given labels.
struct Judgement {
  // Of all that it depends on.
  uint64_t key = 0;
  // For every region of each scene that has a judged one. These are in the labels of regions, and
  // the others in those of whole images.
  std::vector<LabelOpinion> regions;
  std::vector<LabelOpinion> tags;
  std::vector<Omission> omissions;

  static auto fields(auto& self) {
    return std::tie(self.key, self.regions, self.tags, self.omissions);
  }
};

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

  static auto fields(auto& self) {
    return std::tie(self.region_noise, self.tag_noise, self.boxes, self.lookalikes,
                    self.judgements);
  }
};

}  // namespace scene::audit
