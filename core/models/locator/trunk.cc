#include "core/models/locator/trunk.h"

#include "core/archive/archive.h"
#include "core/kernels/depthwise.h"

namespace scene::locator {
namespace {

constexpr size_t kBlocks = 3;

kernels::Stencil stencil_of(cv::Size grid, size_t block) {
  return {grid.width, grid.height, static_cast<int>(block) + 1};
}

}  // namespace

Trunk Trunk::drawn(Index inputs, Index channels, const Row& outputs, Random& random) {
  Trunk trunk{random_layer(inputs, channels, random), std::vector<Block>(kBlocks),
              random_layer(channels, outputs.size(), random)};
  trunk.exit = {0.1F * trunk.exit.weights, outputs};
  const Index wide = 2 * channels;
  for (Block& block : trunk.blocks) {
    block.filters = random_layer(kernels::kDepthwiseTaps, channels, random).weights;
    block.filters.row(kernels::kDepthwiseTaps / 2).array() += 0.5F;
    block.widen = random_layer(channels, wide, random);
    block.narrow = random_layer(wide, channels, random);
  }
  return trunk;
}

void Trunk::run(const Matrix& tokens, cv::Size grid, Pass& pass) const {
  pass.grid = grid;
  pass.hidden.resize(blocks.size() + 1);
  pass.filtered.resize(blocks.size());
  pass.wide.resize(blocks.size());
  entry.apply(tokens, false, pass.hidden.front());
  for (size_t block = 0; block < blocks.size(); ++block) {
    const Matrix& before = pass.hidden[block];
    pass.filtered[block].setZero(before.rows(), before.cols());
    kernels::add_filtered(stencil_of(grid, block), before, blocks[block].filters,
                          pass.filtered[block]);
    blocks[block].widen.apply(pass.filtered[block], true, pass.wide[block]);
    blocks[block].narrow.apply(pass.wide[block], false, pass.hidden[block + 1]);
    kernels::add_scaled(1, cells(before), cells(pass.hidden[block + 1]));
  }
  exit.apply(pass.hidden.back(), false, pass.outputs);
}

void Trunk::require_shape(Index inputs, Index outputs) const {
  const auto fits = [this](const Block& block) {
    const Index wide = block.widen.weights.cols();
    return block.filters.rows() == kernels::kDepthwiseTaps && block.filters.cols() == channels() &&
           wide > 0 && block.widen.has_shape(channels(), wide) &&
           block.narrow.has_shape(wide, channels());
  };
  require_intact(channels() > 0 && channels() % kernels::kDepthwiseChannels == 0 &&
                     entry.has_shape(inputs, channels()) && exit.has_shape(channels(), outputs) &&
                     std::ranges::all_of(blocks, fits),
                 "its detector's layers");
}

TrunkLearner::TrunkLearner(Trunk& trunk) : trunk_(trunk), entry_(trunk.entry), exit_(trunk.exit) {
  for (Trunk::Block& block : trunk.blocks)
    blocks_.push_back(
        {Moments(block.filters), LayerLearner(block.widen), LayerLearner(block.narrow)});
}

void TrunkLearner::gather(const Matrix& tokens, Trunk::Pass& pass, const Matrix& output_errors,
                          const Matrix& hidden_errors) {
  exit_.gather(pass.hidden.back(), output_errors);
  exit_.pass_back(output_errors, 1, errors_);
  kernels::add_scaled(1, cells(hidden_errors), cells(errors_));
  for (size_t block = blocks_.size(); block-- > 0;) {
    auto& [filters, widen, narrow] = blocks_[block];
    Matrix& wide = pass.wide[block];
    narrow.gather(wide, errors_);
    narrow.pass_back(errors_, 1, wide_errors_);
    kernels::gate(cells(wide_errors_), cells(wide));
    widen.gather(pass.filtered[block], wide);
    widen.pass_back(wide, 1, filtered_errors_);
    const kernels::Stencil stencil = stencil_of(pass.grid, block);
    kernels::add_filter_gradient(stencil, pass.hidden[block], filtered_errors_, filters.gradient);
    kernels::add_filtered(stencil, filtered_errors_,
                          trunk_.blocks[block].filters.colwise().reverse(), errors_);
  }
  entry_.gather(tokens, errors_);
}

void TrunkLearner::update(Pace pace) {
  entry_.update(pace);
  exit_.update(pace);
  for (size_t block = 0; block < blocks_.size(); ++block) {
    auto& [filters, widen, narrow] = blocks_[block];
    // Few weights make up a filter, so each has to be larger.
    filters.update(trunk_.blocks[block].filters, {pace.rate * 3, pace.correction, 0});
    filters.gradient.setZero();
    widen.update(pace);
    narrow.update(pace);
  }
}

}  // namespace scene::locator
