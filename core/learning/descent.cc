#include "core/learning/descent.h"

#include <cmath>

#include "core/kernels/products.h"

namespace scene {
namespace {

constexpr Index kMaskOffsets = 4096;

Index widest_hidden(const Network& network) {
  Index widest = 0;
  for (const Network::Layer& layer : std::span(network.layers).subspan(1))
    widest = std::max(widest, layer.weights.rows());
  return widest;
}

}  // namespace

Pace Pace::at(size_t step, size_t steps, float learning_rate, float weight_decay) {
  constexpr float kWarmUp = 0.05F;
  const auto count = static_cast<float>(step + 1);
  const float done = count / static_cast<float>(steps);
  return {learning_rate * std::min(done / kWarmUp, (1 - done) / (1 - kWarmUp)),
          std::sqrt(1 - std::pow(kernels::AdamStep::kSquareDecay, count)) /
              (1 - std::pow(kernels::AdamStep::kMeanDecay, count)),
          weight_decay};
}

Dropout::Dropout(float rate, Index widest, Random& random)
    : factors_(kMaskOffsets + widest), kept_(1 / (1 - rate)) {
  for (float& factor : factors_) factor = random.uniform() < rate ? 0 : kept_;
}

void Dropout::apply(Matrix& rows, Random& random) const {
  for (Index row = 0; row < rows.rows(); ++row) {
    kernels::scale_each(cells(factors_).subspan(random.below(kMaskOffsets), rows.cols()),
                        row_cells(rows, row));
  }
}

Network::Layer random_layer(Index inputs, Index outputs, Random& random) {
  Matrix weights(inputs, outputs);
  const float bound = std::sqrt(1.0F / static_cast<float>(inputs));
  for (float& weight : cells(weights)) weight = random.between(-bound, bound);
  return {weights, Row::Zero(outputs)};
}

Network random_network(Index inputs, const std::vector<Index>& hidden, const Row& log_prior,
                       Random& random) {
  Network network;
  for (const Index width : hidden) {
    network.layers.push_back(random_layer(inputs, width, random));
    inputs = width;
  }
  network.layers.push_back({Matrix::Zero(inputs, log_prior.size()), log_prior});
  return network;
}

void LayerLearner::gather(const Matrix& inputs, const Matrix& errors) {
  multiply_transposed(inputs, errors, has_gradient_ ? scratch_ : weights_.gradient);
  if (has_gradient_) kernels::add_scaled(1, cells(scratch_), cells(weights_.gradient));
  bias_.gradient += product(Matrix::Ones(1, errors.rows()), errors);
  has_gradient_ = true;
}

void LayerLearner::pass_back(const Matrix& errors, float scale, Matrix& below) {
  if (transposed_.size() == 0) transposed_ = layer_->weights.transpose() * scale;
  multiply(errors, transposed_, below);
}

void LayerLearner::update(Pace pace) {
  if (!std::exchange(has_gradient_, false)) return;
  weights_.update(layer_->weights, pace);
  bias_.update(layer_->bias, pace.without_decay());
  bias_.gradient.setZero();
  transposed_ = {};
}

NetworkLearner::NetworkLearner(Network& network, float input_dropout, float hidden_dropout,
                               Random& random)
    : network_(network),
      random_(random),
      input_dropout_(input_dropout, network.inputs(), random),
      hidden_dropout_(hidden_dropout, widest_hidden(network), random),
      layers_(network.layers.begin(), network.layers.end()),
      activations_(network.layers.size() + 1) {}

Matrix& NetworkLearner::forward() {
  input_dropout_.apply(inputs(), random_);
  for (size_t layer = 0; layer < layers_.size(); ++layer) {
    const bool hidden = layer + 1 < layers_.size();
    network_.layers[layer].apply(activations_[layer], hidden, activations_[layer + 1]);
    if (hidden) hidden_dropout_.apply(activations_[layer + 1], random_);
  }
  return activations_.back();
}

void NetworkLearner::backward(Matrix* input_errors) {
  // Going down, each layer's activations are replaced by their errors.
  for (size_t layer = layers_.size(); layer-- > 0;) {
    layers_[layer].gather(activations_[layer], activations_[layer + 1]);
    if (layer == 0) break;
    layers_[layer].pass_back(activations_[layer + 1], hidden_dropout_.kept(), errors_);
    kernels::gate(cells(errors_), cells(activations_[layer]));
  }
  if (input_errors != nullptr) layers_.front().pass_back(activations_[1], 1, *input_errors);
}

void NetworkLearner::update(Pace pace) {
  for (LayerLearner& layer : layers_) layer.update(pace);
}

}  // namespace scene
