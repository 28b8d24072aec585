#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/base/matrix.h"

// Matrix products in eight bits. Each row of the left factor and each column of the right one has
// a scale of its own, so a row's result is the same whichever rows are multiplied with it.
namespace scene::kernels {

// The sums of bytes are exact, in 32 bits, up to this depth.
constexpr Index kDeepestProduct = 65'536;

// A left factor. A value is its row's offset + its row's scale * its byte.
struct ByteRows {
  // Padded to whole runs.
  ByteMatrix bytes;
  Row scales;
  Row offsets;

  void resize(Index rows, Index depth);
  void assign(const Eigen::Ref<const Matrix>& values);
};

// Rows of whole numbers from -127 to 127, each with a scale. It is so large that no run overflows.
struct SignedRows {
  MatrixOf<int8_t> bytes;
  Row scales;

  void assign(const Eigen::Ref<const Matrix>& values);

  static void fields(auto& self, auto&& field) {
    field("bytes", self.bytes);
    field("scales", self.scales);
  }
};

// A right factor, and what is added to each column of the product.
struct ByteColumns {
  static constexpr Index kGroup = 16;
  // A processor without VNNI sums a run of this much depth in two halves of 16 bits.
  static constexpr Index kRunDepth = 16;
  // Four steps of depth, for a group of columns.
  struct alignas(64) Line {
    std::array<int32_t, kGroup> words;
  };

  // Lines for each group.
  Index depth_words = 0;
  std::vector<Line> lines;
  // These are padded to whole groups. `sums` are those of each column's bytes.
  Row scales;
  Row sums;
  Row bias;

  static Index padded(Index columns) { return (columns + kGroup - 1) / kGroup * kGroup; }
  // Both set the bias to zero.
  void assign(const Eigen::Ref<const Matrix>& values);
  void assign_transposed(const SignedRows& rows);
};

// c = a * b + the bias, or c += that. c has b's padded columns.
void multiply(const ByteRows& a, const ByteColumns& b, Eigen::Ref<Matrix> c);
void add_product(const ByteRows& a, const ByteColumns& b, Eigen::Ref<Matrix> c);

}  // namespace scene::kernels
