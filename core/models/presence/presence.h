#pragma once

#include <array>

#include "core/base/job.h"
#include "core/corpus/labels.h"
#include "core/learning/folded_network.h"
#include "core/learning/term_weights.h"

// Whether a label is anywhere in an image, from whatever is known of it but its given labels.
namespace scene::vsim {

// Each is empty where the image has none. All but the picture's have a column a label.
struct ImageEvidence {
  enum Kind : uint8_t { kPicture, kClaims, kRegions, kDetections, kKinds };

  int fold = 0;
  // The whole picture's features; the log odds of the claims about it; and the probability that
  // some region, and that some detection, has the label.
  std::array<Row, kKinds> rows = {};

  // A bit for each kind that is there.
  unsigned kinds() const;
};

struct Presence {
  // Those of tags and of regions, counted in images.
  Labels labels;
  int32_t images = 0;
  // The kinds of evidence that training saw.
  uint32_t kinds = 0;
  int32_t picture_length = 0;
  // For each label: the mean and spread of its claims' log odds, and their mean probability.
  Matrix claim_moments;
  FoldedNetwork picture_network;
  FoldedNetwork claims_network;
  // The weights of a logistic regression that all labels share, for each set of kinds.
  TermWeights pools;

  // What a network reads of the picture or the claims. Zeros if the image has none, and no column
  // if training saw none.
  Matrix inputs(const ImageEvidence& image, ImageEvidence::Kind kind) const;
  Row probabilities(const ImageEvidence& image) const;

  static void fields(auto& self, auto&& field) {
    field("labels", self.labels);
    field("images", self.images);
    field("kinds", self.kinds);
    field("picture_length", self.picture_length);
    field("claim_moments", self.claim_moments);
    field("picture_network", self.picture_network);
    field("claims_network", self.claims_network);
    field("pools", self.pools);
  }
  void restore();
};

struct LabelledImage {
  ImageEvidence evidence;
  // How often the image has each label, as a tag or on a region.
  Row counts;
};

// Sets all but the labels and the number of images.
void learn_presence(std::span<const LabelledImage> images, int folds, uint64_t seed,
                    Presence& presence, Job& job);

}  // namespace scene::vsim
