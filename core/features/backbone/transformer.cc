#include "core/features/backbone/transformer.h"

#include <memory>
#include "core/archive/archive.h"
#include "core/base/limits.h"
#include "core/kernels/activations.h"
#include "core/kernels/elementwise.h"

namespace scene::backbone {
namespace {

// Tokens go through a block this many at a time, so that what they need stays in the caches.
constexpr Index kBatchTokens = 48;
constexpr Index kBatchQueries = 12;

// What one head's queries look at.
struct AttentionHead {
  kernels::ByteColumns keys;
  kernels::ByteColumns values;
};

using View = Eigen::Map<Matrix, Eigen::Aligned64>;

// A matrix whose rows start on cache lines, as a product's padded columns then do too.
class Sheet {
 public:
  Sheet(Index rows, Index columns)
      : columns_(kernels::ByteColumns::padded(columns)), memory_(rows * columns_ + kSpare) {}

  View rows(Index first, Index count) {
    void* start = memory_.data();
    size_t room = cells(memory_).size_bytes();
    std::align(kSpare * sizeof(float), 1, start, room);
    return {static_cast<float*>(start) + first * columns_, count, columns_};
  }

 private:
  static constexpr Index kSpare = 16;
  Index columns_;
  Row memory_;
};

// Memory that a task uses again and again.
struct Scratch {
  Sheet normal;
  Sheet wide;
  Sheet logits;
  kernels::ByteRows bytes = {};
  kernels::ByteRows wide_bytes = {};
  kernels::ByteRows queries = {};
  kernels::ByteRows weights = {};
};

class Pass {
 public:
  Pass(const Transformer& network, const Matrix& tokens, Job& job)
      : network_(network),
        job_(job),
        count_(tokens.rows()),
        width_(network.width()),
        head_width_(width_ / network.heads),
        tokens_(count_, width_),
        projected_(count_, 3 * width_),
        heads_(network.heads) {
    tokens_.rows(0, count_).setZero().leftCols(width_) = tokens;
    // The last head's padding goes past the width.
    while (std::ssize(scratches_) < std::min<Index>(job.free_threads(), batches())) {
      scratches_.push_back({{kBatchTokens, width_ + kernels::ByteColumns::kGroup},
                            {kBatchTokens, network.blocks.front().widen.bias.size()},
                            {kBatchQueries, count_}});
    }
  }

  void take_through(const Block& block) {
    for_each_batch([&](Index first, Index count, Scratch& scratch) {
      normalise(block.before_attention, first, count, scratch);
      kernels::multiply(scratch.bytes, block.project.packed, projected_.rows(first, count));
    });
    job_.for_each(heads_.size(), [this](size_t head) { prepare_head(static_cast<Index>(head)); });
    for_each_batch([&](Index first, Index count, Scratch& scratch) {
      attend(first, count, scratch);
      kernels::add_product(scratch.bytes, block.mix.packed, tokens_.rows(first, count));
      normalise(block.before_network, first, count, scratch);
      View wide = scratch.wide.rows(0, count);
      kernels::multiply(scratch.bytes, block.widen.packed, wide);
      kernels::gelu_in_place(cells(wide));
      scratch.wide_bytes.assign(wide.leftCols(block.widen.bias.size()));
      kernels::add_product(scratch.wide_bytes, block.narrow.packed, tokens_.rows(first, count));
    });
  }

  void finish(Eigen::Ref<Matrix> result) { normalise(network_.last_norm, 0, result); }

 private:
  Index batches() const { return (count_ + kBatchTokens - 1) / kBatchTokens; }

  // A token's result does not depend on its batch or its task.
  void for_each_batch(const auto& work) {
    job_.for_each(scratches_.size(), [&](size_t task) {
      for (auto batch = static_cast<Index>(task); batch < batches();
           batch += std::ssize(scratches_)) {
        const Index first = batch * kBatchTokens;
        work(first, std::min(kBatchTokens, count_ - first), scratches_[task]);
        job_.checkpoint();
      }
    });
  }

  void normalise(const Norm& norm, Index first, Eigen::Ref<Matrix> normal) {
    const View tokens = tokens_.rows(first, normal.rows());
    for (Index row = 0; row < normal.rows(); ++row) {
      kernels::normalise(row_cells(tokens, row), network_.epsilon, cells(norm.gain),
                         cells(norm.bias), std::span(normal.row(row).data(), width_));
    }
  }

  // This and the next leave their result in scratch.bytes.
  void normalise(const Norm& norm, Index first, Index count, Scratch& scratch) {
    View normal = scratch.normal.rows(0, count);
    normalise(norm, first, normal);
    scratch.bytes.assign(normal.leftCols(width_));
  }

  void attend(Index first, Index count, Scratch& scratch) {
    for (Index number = 0; number < std::ssize(heads_); ++number) {
      const AttentionHead& head = heads_[number];
      const Index column = number * head_width_;
      for (Index row = 0; row < count; row += kBatchQueries) {
        const Index queries = std::min(kBatchQueries, count - row);
        View logits = scratch.logits.rows(0, queries);
        scratch.queries.assign(
            projected_.rows(first + row, queries).middleCols(column, head_width_));
        kernels::multiply(scratch.queries, head.keys, logits);
        kernels::attention_weights(logits, scratch.weights);
        kernels::multiply(
            scratch.weights, head.values,
            scratch.normal.rows(row, queries).middleCols(column, head.values.scales.size()));
      }
    }
    scratch.bytes.assign(scratch.normal.rows(0, count).leftCols(width_));
  }

  void prepare_head(Index number) {
    AttentionHead& head = heads_[number];
    View projected = projected_.rows(0, count_);
    auto keys = projected.middleCols(width_ + number * head_width_, head_width_);
    const auto key = [&](Index token) { return std::span(keys.row(token).data(), head_width_); };
    // What all keys share changes no weight, and would use up their eight bits.
    constexpr Index kSampled = 32;
    Row mean = Row::Zero(head_width_);
    for (Index sample = 0; sample < kSampled; ++sample)
      kernels::add_scaled(1.0F / kSampled, key(sample * count_ / kSampled), cells(mean));
    for (Index token = 0; token < count_; ++token) kernels::add_scaled(-1, cells(mean), key(token));
    kernels::SignedRows rounded;
    rounded.assign(keys);
    head.keys.assign_transposed(rounded);
    constexpr float kNoKey = -1e30F;
    head.keys.bias.tail(head.keys.bias.size() - count_).setConstant(kNoKey);
    head.values.assign(projected.middleCols(2 * width_ + number * head_width_, head_width_));
  }

  const Transformer& network_;
  Job& job_;
  Index count_;
  Index width_;
  Index head_width_;
  Sheet tokens_;
  Sheet projected_;
  std::vector<AttentionHead> heads_;
  std::vector<Scratch> scratches_;
};

}  // namespace

void Linear::restore() {
  require_intact(weights.bytes.size() > 0 && weights.bytes.cols() <= kernels::kDeepestProduct &&
                     weights.scales.size() == weights.bytes.rows() &&
                     bias.size() == weights.bytes.rows(),
                 "a layer of the backbone");
  packed.assign_transposed(weights);
  packed.bias.head(bias.size()) = bias;
}

Matrix Transformer::run(const Matrix& tokens, Job& job) const {
  Pass pass(*this, tokens, job);
  Matrix result(tokens.rows(), kDepths * width());
  for (size_t block = 0; block < blocks.size(); ++block) {
    pass.take_through(blocks[block]);
    if (block + 1 == (2 * blocks.size() + 1) / 3) pass.finish(result.leftCols(width()));
  }
  pass.finish(result.rightCols(width()));
  return result;
}

void Transformer::restore() const {
  if (empty()) return;
  const Index wide = width();
  const auto is_norm = [wide](const Norm& norm) {
    return norm.gain.size() == wide && norm.bias.size() == wide;
  };
  const auto fits = [&](const Block& block) {
    const Index hidden = blocks.front().widen.bias.size();
    return is_norm(block.before_attention) && is_norm(block.before_network) &&
           block.project.has_shape(wide, 3 * wide) && block.mix.has_shape(wide, wide) &&
           block.widen.has_shape(wide, hidden) && block.narrow.has_shape(hidden, wide);
  };
  const Index side = std::lround(std::sqrt(positions.rows()));
  require_intact(heads > 0 && wide % heads == 0 && patch >= limits::kLeastPatch &&
                     patch <= limits::kPatch && epsilon > 0 &&
                     patch_weights.rows() == 3 * patch * patch && patch_weights.cols() == wide &&
                     side > 0 && positions.rows() == side * side && positions.cols() == wide &&
                     is_norm(last_norm) && std::ranges::all_of(blocks, fits),
                 "the backbone's shape");
}

}  // namespace scene::backbone
