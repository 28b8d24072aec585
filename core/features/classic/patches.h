#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "core/base/box.h"
#include "core/base/job.h"
#include "core/base/matrix.h"

// The layout of a region, whatever its size. Its box is rescaled to a small square, whose colour
// patches are matched against a dictionary learnt by k-means. The word maps have a fixed scale and
// no positions, so they say little about small objects or about shape.
namespace scene {

// Cuts boxes out of a picture at any scale without aliasing.
class Pyramid {
 public:
  explicit Pyramid(const cv::Mat& rgb);

  // The box is in fractions of the picture.
  cv::Mat crop(const Box& box, int side) const;

 private:
  std::vector<cv::Mat> levels_;
};

// Every patch of a region's rescaled box, a row each, with brightness and contrast removed.
Matrix region_patches(const Pyramid& pyramid, const Box& box);

struct PatchDictionary {
  // Patch values x atoms.
  Matrix filters;

  // For each part of a coarse grid, how strongly each atom and its negative respond.
  Row encode(const Matrix& patches) const;

  static void fields(auto& self, auto&& field) { field("filters", self.filters); }
  void restore() const;
};

PatchDictionary learn_patch_dictionary(const Matrix& patches, uint64_t seed, Job& job);

}  // namespace scene
