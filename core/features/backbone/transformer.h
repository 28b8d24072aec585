#pragma once

#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/kernels/byte_products.h"

namespace scene::backbone {

struct Linear {
  // A row an output.
  kernels::SignedRows weights;
  Row bias;
  // Derived: the two, as the product wants them.
  kernels::ByteColumns packed;

  bool has_shape(Index inputs, Index outputs) const {
    return weights.bytes.cols() == inputs && weights.bytes.rows() == outputs;
  }

  static void fields(auto& self, auto&& field) {
    field("weights", self.weights);
    field("bias", self.bias);
  }
  void restore();
};

struct Norm {
  Row gain;
  Row bias;

  static void fields(auto& self, auto&& field) {
    field("gain", self.gain);
    field("bias", self.bias);
  }
};

// The layer scales are folded into `mix` and `narrow`. The queries give logits to base two.
struct Block {
  Norm before_attention;
  // Queries, keys and values, side by side.
  Linear project;
  Linear mix;
  Norm before_network;
  Linear widen;
  Linear narrow;

  static void fields(auto& self, auto&& field) {
    field("before_attention", self.before_attention);
    field("project", self.project);
    field("mix", self.mix);
    field("before_network", self.before_network);
    field("widen", self.widen);
    field("narrow", self.narrow);
  }
};

// What scene_backbone gives: a frozen vision transformer of DINOv2's kind, in eight bits.
struct Transformer {
  static constexpr const char* kKind = "backbone";
  // The depths at which tokens are taken: two thirds of the way, and the end.
  static constexpr Index kDepths = 2;

  // A hash of all the rest, by which stored embeddings name it.
  uint64_t identity = 0;
  int32_t patch = 0;
  int32_t heads = 0;
  float epsilon = 0;
  // From a patch's rows of RGB, from 0 to 255, to its token. It stays in floats.
  Matrix patch_weights;
  Row class_token;
  // For a square of patches, row by row. They include the bias of the patches.
  Matrix positions;
  std::vector<Block> blocks;
  Norm last_norm;

  bool empty() const { return blocks.empty(); }
  Index width() const { return class_token.size(); }

  // From the first tokens to those of each depth, side by side and through the last norm.
  Matrix run(const Matrix& tokens, Job& job) const;

  static void fields(auto& self, auto&& field) {
    field("identity", self.identity);
    field("patch", self.patch);
    field("heads", self.heads);
    field("epsilon", self.epsilon);
    field("patch_weights", self.patch_weights);
    field("class_token", self.class_token);
    field("positions", self.positions);
    field("blocks", self.blocks);
    field("last_norm", self.last_norm);
  }
  void restore() const;
};

}  // namespace scene::backbone
