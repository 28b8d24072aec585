#pragma once

#include "core/models/locator/cells.h"

// A second network looks across one edge of a box, and says where the object's edge truly is. All
// four edges share it, so that a small corpus has four times the examples.
namespace scene::locator {

// The trunk gives these many values for each of the four edges, after those of the cells.
constexpr Index kEdgeChannels = 12;
constexpr Index kTrunkOutputs = kCellOutputs + 4 * kEdgeChannels;

// The network's classes: how far outside the drawn edge the true one is, in sides of the box.
constexpr std::array kOffsets{-0.7F, -0.55F, -0.42F, -0.31F, -0.22F, -0.14F, -0.07F, 0.0F,
                              0.07F, 0.14F,  0.23F,  0.35F,  0.5F,   0.7F,   1.0F,   1.5F};
constexpr Index kNoOffset = 7;

// Samples the trunk's outputs around some boxes.
class EdgeStrips {
 public:
  static Index width();

  EdgeStrips(const View& view, std::span<const Box> boxes);

  // A row for each box's left, top, right and bottom edge.
  Matrix inputs(const Matrix& outputs) const;
  // Sets those columns of the errors of the trunk's outputs that the inputs came from.
  void pass_back(const Matrix& input_errors, Matrix& output_errors) const;

 private:
  // For the edges that are met when going across the picture, or when going down.
  struct Axis {
    // The patches in that direction, and along those edges.
    Index steps = 0;
    Index lines = 0;
    // For each box: the weights of those steps in each place, and of those lines in each band.
    Matrix places;
    Matrix bands;
  };

  Index patch_at(size_t axis, Index line, Index step) const;
  void add_likeness(Matrix& inputs) const;

  const View& view_;
  std::span<const Box> boxes_;
  std::array<Axis, 2> axes_;
};

// Takes the true offsets from the probabilities of one box's four edges.
void subtract_offsets(const Box& drawn, const Box& truth, Eigen::Ref<Matrix> probabilities);

// The box with its edges moved to where those probabilities put them.
Box moved(const Box& box, const Eigen::Ref<const Matrix>& probabilities);

}  // namespace scene::locator
