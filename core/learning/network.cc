#include "core/learning/network.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/archive/archive.h"
#include "core/base/random.h"
#include "core/kernels/elementwise.h"
#include "core/kernels/products.h"

namespace scene {
namespace {

void apply_layer(const Network::Layer& layer, const Matrix& in, bool rectify, Matrix& out) {
  multiply(in, layer.weights, out);
  const float least = rectify ? 0 : std::numeric_limits<float>::lowest();
  for (Index row = 0; row < out.rows(); ++row)
    kernels::add_at_least(cells(layer.bias), least, row_cells(out, row));
}

// Dropout masks are windows, at random offsets, into one table of kept and dropped factors.
class Dropout {
 public:
  Dropout(float rate, Index widest, Random& random)
      : factors_(kOffsets + widest), kept_(1 / (1 - rate)) {
    for (float& factor : factors_) factor = random.uniform() < rate ? 0 : kept_;
  }

  float kept() const { return kept_; }

  void apply(Matrix& rows, Random& random) const {
    for (Index row = 0; row < rows.rows(); ++row) {
      kernels::scale_each(cells(factors_).subspan(random.below(kOffsets), rows.cols()),
                          row_cells(rows, row));
    }
  }

 private:
  static constexpr Index kOffsets = 4096;
  Row factors_;
  float kept_;
};

// The gradient of one array of weights, and Adam's averages of it.
template <class Dense>
struct Moments {
  explicit Moments(const Dense& weights)
      : gradient(Dense::Zero(weights.rows(), weights.cols())),
        mean(gradient),
        mean_square(gradient) {}

  void update(Dense& weights, float rate, float shrink) {
    kernels::adam_step(
        {rate, shrink, cells(gradient), cells(mean), cells(mean_square), cells(weights)});
  }

  Dense gradient;
  Dense mean;
  Dense mean_square;
};

Network initial_network(Index inputs, const std::vector<Index>& hidden, const Row& log_prior,
                        Random& random) {
  Network network;
  for (const Index width : hidden) {
    Matrix weights(inputs, width);
    const float bound = std::sqrt(1.0F / static_cast<float>(inputs));
    for (float& weight : cells(weights)) weight = random.between(-bound, bound);
    network.layers.push_back({weights, Row::Zero(width)});
    inputs = width;
  }
  network.layers.push_back({Matrix::Zero(inputs, log_prior.size()), log_prior});
  return network;
}

class Trainer {
 public:
  Trainer(Network& network, const NetworkRecipe& recipe, Random& random)
      : network_(network),
        recipe_(recipe),
        random_(random),
        input_dropout_(recipe.input_dropout, network.inputs(), random),
        hidden_dropout_(recipe.hidden_dropout,
                        recipe.hidden.empty() ? 0 : std::ranges::max(recipe.hidden), random),
        activations_(network.layers.size() + 1) {
    for (const Network::Layer& layer : network.layers) {
      weights_.emplace_back(layer.weights);
      biases_.emplace_back(layer.bias);
    }
  }

  void step(std::span<const Example> batch, float rate, float correction) {
    forward(batch);
    Matrix& errors = activations_.back();
    for (Index row = 0; row < errors.rows(); ++row) {
      if (batch[row].present == nullptr) {
        kernels::softmax_in_place(row_cells(errors, row));
        errors(row, batch[row].target) -= 1;
      } else {
        errors.row(row) = errors.row(row).array().max(-30).logistic().matrix() -
                          Eigen::Map<const Row>(batch[row].present, errors.cols());
      }
    }
    // Going down, each layer's activations are replaced by their errors.
    for (size_t layer = network_.layers.size(); layer-- > 0;) {
      Network::Layer& values = network_.layers[layer];
      Matrix& below = activations_[layer];
      const Matrix& above = activations_[layer + 1];
      multiply_transposed(below, above, weights_[layer].gradient);
      multiply(Matrix::Ones(1, above.rows()), above, sums_);
      biases_[layer].gradient = sums_;
      if (layer > 0) {
        transposed_ = values.weights.transpose() * hidden_dropout_.kept();
        multiply(above, transposed_, sums_);
        kernels::gate(cells(sums_), cells(below));
      }
      weights_[layer].update(values.weights, rate * correction, 1 - rate * recipe_.weight_decay);
      biases_[layer].update(values.bias, rate * correction, 1);
    }
  }

 private:
  void forward(std::span<const Example> batch) {
    Matrix& inputs = activations_.front();
    inputs.resize(std::ssize(batch), network_.inputs());
    for (Index row = 0; row < inputs.rows(); ++row) {
      std::copy_n(batch[row].inputs, inputs.cols(), inputs.row(row).data());
      for (const InputGroup& group : recipe_.groups) {
        if (random_.uniform() < group.missing_rate) {
          inputs.row(row).segment(group.first, group.count).setZero();
        }
      }
    }
    input_dropout_.apply(inputs, random_);
    for (size_t layer = 0; layer < network_.layers.size(); ++layer) {
      const bool hidden = layer + 1 < network_.layers.size();
      apply_layer(network_.layers[layer], activations_[layer], hidden, activations_[layer + 1]);
      if (hidden) hidden_dropout_.apply(activations_[layer + 1], random_);
    }
  }

  Network& network_;
  const NetworkRecipe& recipe_;
  Random& random_;
  Dropout input_dropout_;
  Dropout hidden_dropout_;
  std::vector<Matrix> activations_;
  std::vector<Moments<Matrix>> weights_;
  std::vector<Moments<Row>> biases_;
  Matrix sums_;
  Matrix transposed_;
};

}  // namespace

Matrix Network::logits(const Matrix& rows) const {
  Matrix out;
  Matrix in;
  for (size_t layer = 0; layer < layers.size(); ++layer) {
    in.swap(out);
    apply_layer(layers[layer], layer == 0 ? rows : in, layer + 1 < layers.size(), out);
  }
  return out;
}

void Network::restore() const {
  require_intact(!layers.empty(), "a network has no layer");
  Index width = inputs();
  for (const Layer& layer : layers) {
    require_intact(layer.weights.size() > 0 && layer.weights.rows() == width &&
                       layer.bias.size() == layer.weights.cols(),
                   "a network's layer");
    width = layer.weights.cols();
  }
}

size_t NetworkRecipe::steps(size_t examples) const {
  // A small corpus needs more passes to move the weights at all.
  constexpr size_t kLeast = 300;
  // A large one needs fewer, since each example is new.
  constexpr size_t kEnoughExamples = 36'000;
  const size_t shown = std::min(examples * epochs, std::max(kEnoughExamples * epochs, examples));
  return examples == 0 ? 0 : std::max(kLeast, shown / batch);
}

Network train_network(std::vector<Example> examples, Index inputs, const Row& log_prior,
                      const NetworkRecipe& recipe, uint64_t seed, Job& job) {
  Random random(seed);
  Network network = initial_network(inputs, recipe.hidden, log_prior, random);
  Trainer trainer(network, recipe, random);
  const size_t batch = std::min<size_t>(recipe.batch, examples.size());
  const size_t steps = recipe.steps(examples.size());
  size_t next = examples.size();
  for (size_t step = 0; step < steps; ++step, next += batch) {
    if (next + batch > examples.size()) {
      random.shuffle(examples);
      next = 0;
    }
    const auto count = static_cast<float>(step + 1);
    const float done = count / static_cast<float>(steps);
    constexpr float kWarmUp = 0.05F;
    const float rate = recipe.learning_rate * std::min(done / kWarmUp, (1 - done) / (1 - kWarmUp));
    const float correction = std::sqrt(1 - std::pow(kernels::AdamStep::kSquareDecay, count)) /
                             (1 - std::pow(kernels::AdamStep::kMeanDecay, count));
    trainer.step(std::span(examples).subspan(next, batch), rate, correction);
    job.advance();
  }
  return network;
}

}  // namespace scene
