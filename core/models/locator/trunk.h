#pragma once

#include <opencv2/core/types.hpp>

#include "core/learning/descent.h"

namespace scene::locator {

// A small convolutional network over a picture's patches.
struct Trunk {
  // Adds to each patch what it makes of its surroundings. Later blocks reach further.
  struct Block {
    Matrix filters;
    Network::Layer widen;
    Network::Layer narrow;

    static void fields(auto& self, auto&& field) {
      field("filters", self.filters);
      field("widen", self.widen);
      field("narrow", self.narrow);
    }
  };
  // Maps have a row a patch.
  struct Pass {
    cv::Size grid;
    // Before each block, and after the last.
    std::vector<Matrix> hidden;
    std::vector<Matrix> filtered;
    std::vector<Matrix> wide;
    Matrix outputs;
  };

  Network::Layer entry;
  std::vector<Block> blocks;
  Network::Layer exit;

  // At first it gives `outputs` for every patch, but for a little noise.
  static Trunk drawn(Index inputs, Index channels, const Row& outputs, Random& random);
  Index channels() const { return entry.weights.cols(); }
  void run(const Matrix& tokens, cv::Size grid, Pass& pass) const;

  static void fields(auto& self, auto&& field) {
    field("entry", self.entry);
    field("blocks", self.blocks);
    field("exit", self.exit);
  }
  void require_shape(Index inputs, Index outputs) const;
};

class TrunkLearner {
 public:
  explicit TrunkLearner(Trunk& trunk);

  // Adds to the gradient, from the errors of the outputs and further ones of the last hidden map.
  // It spoils the pass.
  void gather(const Matrix& tokens, Trunk::Pass& pass, const Matrix& output_errors,
              const Matrix& hidden_errors);
  void update(Pace pace);

 private:
  struct OfBlock {
    Moments<Matrix> filters;
    LayerLearner widen;
    LayerLearner narrow;
  };

  Trunk& trunk_;
  LayerLearner entry_;
  std::vector<OfBlock> blocks_;
  LayerLearner exit_;
  Matrix errors_;
  Matrix wide_errors_;
  Matrix filtered_errors_;
};

}  // namespace scene::locator
