#pragma once

#include <cstdlib>
#include <memory>

#include "core/base/matrix.h"
#include "core/kernels/expectation.h"

namespace scene {

constexpr Index padded_width(Index topics) {
  constexpr auto kLanes = static_cast<Index>(kernels::kTopicLanes);
  return (topics + kLanes - 1) / kLanes * kLanes;
}

// To be given to free().
void* zeroed_memory(size_t size);

// A matrix with a column a topic, padded and aligned for the kernels. It starts as zeros, and a
// large one takes its memory only as it is touched.
template <class Scalar>
class PaddedRows {
 public:
  PaddedRows() = default;
  PaddedRows(Index rows, Index topics)
      : rows_(rows), topics_(topics), width_(padded_width(topics)) {
    constexpr size_t kAlignment = 64;
    const size_t size = rows * width_ * sizeof(Scalar);
    size_t room = size + kAlignment;
    memory_.reset(zeroed_memory(room));
    void* start = memory_.get();
    data_ = static_cast<Scalar*>(std::align(kAlignment, size, start, room));
  }

  // A padded copy.
  static PaddedRows of(const Matrix& values) {
    PaddedRows copy(values.rows(), values.cols());
    copy.matrix() = values;
    return copy;
  }

  Index rows() const { return rows_; }
  Index topics() const { return topics_; }
  size_t width() const { return width_; }
  Scalar* data(Index row = 0) const { return data_ + row * width_; }
  // With the padding, and without.
  std::span<Scalar> padded(Index row = 0) const { return {data(row), width()}; }
  auto row(Index row = 0) const { return Eigen::Map<Row>(data(row), topics_); }
  auto matrix() const {
    return Eigen::Map<Matrix, 0, Eigen::OuterStride<>>(data_, rows_, topics_,
                                                       Eigen::OuterStride<>(width_));
  }

 private:
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  Index rows_ = 0;
  Index topics_ = 0;
  Index width_ = 0;
  std::unique_ptr<void, Free> memory_;
  Scalar* data_ = nullptr;
};

using TopicRows = PaddedRows<float>;
using ShareRows = PaddedRows<uint16_t>;

}  // namespace scene
