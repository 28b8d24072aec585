#include "core/features/classic/patches.h"

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "core/archive/archive.h"
#include "core/imaging/picture.h"
#include "core/kernels/elementwise.h"
#include "core/kernels/products.h"
#include "core/learning/codebook.h"
#include "core/learning/projection.h"

namespace scene {
namespace {

constexpr int kCropSide = 22;
// An object's outline is part of its shape, so the crop is a little wider than the box.
constexpr double kMargin = 0.05;
constexpr int kPatchSide = 6;
constexpr int kPatchStep = 2;
constexpr int kPatchesAcross = (kCropSide - kPatchSide) / kPatchStep + 1;
constexpr Index kPatchLength = 3 * kPatchSide * kPatchSide;
// Contrast under this many grey levels is not amplified.
constexpr float kNoise = 10;
constexpr Index kAtoms = 96;
constexpr float kThreshold = 0.25F;
constexpr Index kGridSide = 3;

Matrix patches_of(const cv::Mat& square) {
  cv::Mat values;
  square.convertTo(values, CV_32F);
  Matrix patches(kPatchesAcross * kPatchesAcross, kPatchLength);
  for (int index = 0; index < patches.rows(); ++index) {
    auto patch = patches.row(index);
    for (int y = 0; y < kPatchSide; ++y) {
      std::copy_n(values.ptr<float>(index / kPatchesAcross * kPatchStep + y,
                                    index % kPatchesAcross * kPatchStep),
                  3 * kPatchSide, &patch(Index{3} * kPatchSide * y));
    }
    patch.array() -= patch.mean();
    patch *= 1 / std::sqrt(patch.squaredNorm() / kPatchLength + kNoise * kNoise);
  }
  return patches;
}

}  // namespace

Pyramid::Pyramid(const cv::Mat& rgb) : levels_{rgb} {
  while (std::min(levels_.back().rows, levels_.back().cols) >= 2 * kCropSide) {
    const cv::Mat& last = levels_.back();
    cv::Mat half;
    cv::resize(last({0, 0, last.cols / 2 * 2, last.rows / 2 * 2}), half, last.size() / 2, 0, 0,
               cv::INTER_AREA);
    levels_.push_back(half);
  }
}

cv::Mat Pyramid::crop(const Box& box, int side) const {
  size_t level = 0;
  while (level + 1 < levels_.size() &&
         pixel_window(box, levels_[level + 1].size()).area() >= side * side) {
    ++level;
  }
  cv::Mat square;
  cv::resize(levels_[level](pixel_window(box, levels_[level].size())), square, {side, side});
  return square;
}

Matrix region_patches(const Pyramid& pyramid, const Box& box) {
  return patches_of(pyramid.crop(box.grown(kMargin * box.w, kMargin * box.h), kCropSide));
}

Row PatchDictionary::encode(const Matrix& patches) const {
  const Matrix responses = product(patches, filters);
  Matrix sums = Matrix::Zero(2 * kGridSide * kGridSide, filters.cols());
  for (Index patch = 0; patch < patches.rows(); ++patch) {
    const Index part = patch / kPatchesAcross * kGridSide / kPatchesAcross * kGridSide +
                       patch % kPatchesAcross * kGridSide / kPatchesAcross;
    kernels::add_rectified(row_cells(responses, patch), kThreshold, row_cells(sums, 2 * part),
                           row_cells(sums, 2 * part + 1));
  }
  return (sums / patches.rows()).cwiseSqrt().reshaped<Eigen::RowMajor>().transpose();
}

void PatchDictionary::restore() const {
  require_intact(filters.size() == 0 || filters.rows() == kPatchLength, "the patch dictionary");
}

PatchDictionary learn_patch_dictionary(const Matrix& patches, uint64_t seed, Job& job) {
  constexpr Index kWhitenedLength = 40;
  // Without whitening, the atoms are all smooth ramps.
  const Projection whitening = learn_projection(patches, kWhitenedLength, 1, seed, job);
  Matrix directions = product(patches, whitening.axes);
  for (auto direction : directions.rowwise()) {
    // Both signs of an atom are used, so only one is learnt.
    direction *= std::copysign(1 / (direction.norm() + 1), direction(0));
  }
  constexpr float kCentre = 64;
  ByteMatrix points(directions.rows(), directions.cols());
  kernels::quantise(cells(directions), 100, kCentre, cells(points));
  Matrix atoms = learn_codebook(points, kAtoms, seed, job).points.cast<float>().array() - kCentre;
  for (auto atom : atoms.rowwise()) atom.normalize();
  return {product(whitening.axes, atoms.transpose())};
}

}  // namespace scene
