#pragma once

#include <span>
#include <vector>

#include "core/base/job.h"
#include "core/base/matrix.h"

namespace scene {

// A classifier with rectified hidden layers: a softmax, or a sigmoid for each class.
struct Network {
  struct Layer {
    Matrix weights;
    Row bias;

    void apply(const Matrix& in, bool rectify, Matrix& out) const;
    bool has_shape(Index inputs, Index outputs) const {
      return weights.rows() == inputs && weights.cols() == outputs && bias.size() == outputs;
    }

    static void fields(auto& self, auto&& field) {
      field("weights", self.weights);
      field("bias", self.bias);
    }
  };
  std::vector<Layer> layers;

  Index inputs() const { return layers.front().weights.rows(); }
  Index classes() const { return layers.back().weights.cols(); }
  Matrix logits(const Matrix& rows) const;

  static void fields(auto& self, auto&& field) { field("layers", self.layers); }
  void restore() const;
};

// Columns [first, first + count) are zeroed together in this share of the examples, so that the
// network also works where that evidence is missing.
struct InputGroup {
  Index first = 0;
  Index count = 0;
  float missing_rate = 0;
};

struct NetworkRecipe {
  std::vector<Index> hidden;
  int epochs = 10;
  int batch = 128;
  float learning_rate = 2e-3F;
  float weight_decay = 0.2F;
  float input_dropout = 0;
  float hidden_dropout = 0;
  std::vector<InputGroup> groups = {};

  // The progress steps that training on this many examples takes.
  size_t steps(size_t examples) const;
};

struct Example {
  const float* inputs;
  // Its one class; or else, for each class, whether it has it.
  int target = -1;
  const float* present = nullptr;
};

// The network starts from, and without examples stays at, the logits `log_prior`.
Network train_network(std::vector<Example> examples, Index inputs, const Row& log_prior,
                      const NetworkRecipe& recipe, uint64_t seed, Job& job);

}  // namespace scene
