#pragma once

#include "core/corpus/scene.h"
#include "core/features/backbone/tokens.h"
#include "core/learning/projection.h"

// The locator finds objects, and the edges of boxes, in a backbone's tokens. All of its boxes are
// measured in patches.
namespace scene::locator {

// What the locator reads of a picture, small enough to keep thousands of.
struct Sight {
  // In pixels as it is displayed, and in patches.
  cv::Size picture;
  cv::Size grid;
  // The principal components of each patch's tokens, in steps of each patch's own.
  MatrixOf<int8_t> levels;
  Row steps;
  // The picture, with no more pixels than the backbone saw.
  std::string jpeg;

  static Sight of(const backbone::Tokens& tokens, const Projection& projection,
                  std::string_view pixels, int resolution);
  bool empty() const { return grid.empty(); }
};

// A sight, unpacked.
struct View {
  explicit View(const Sight& sight);

  // A row for each box, with a weight for each patch. Those near the box's middle count most.
  Matrix pooling_of(std::span<const Box> boxes) const;

  cv::Size grid;
  Matrix tokens;
  // The picture, and then each half as large as the last.
  std::vector<cv::Mat> pyramid;
};

struct LabelledBox {
  Box box;
  // Its number, or -1.
  int label = -1;
};

// What people have drawn in a picture.
struct Drawn {
  std::vector<LabelledBox> objects;
  std::vector<Box> crowds = {};

  bool is_in_crowd(const Box& box) const;
  // The best intersection over union with an object, and that object's place or -1.
  std::pair<double, Index> nearest(const Box& box, Index except = -1) const;
};

// The part of the box that lies in the grid. It is never flat.
Box clipped(const Box& box, cv::Size grid);

}  // namespace scene::locator
