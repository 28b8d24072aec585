#include "core/learning/network.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/archive/archive.h"
#include "core/kernels/products.h"
#include "core/learning/descent.h"

namespace scene {
namespace {

void learn_from(std::span<const Example> batch, const NetworkRecipe& recipe, Index width,
                NetworkLearner& learner, Random& random) {
  Matrix& inputs = learner.inputs();
  inputs.resize(std::ssize(batch), width);
  for (Index row = 0; row < inputs.rows(); ++row) {
    std::copy_n(batch[row].inputs, inputs.cols(), inputs.row(row).data());
    for (const InputGroup& group : recipe.groups) {
      if (random.uniform() < group.missing_rate) {
        inputs.row(row).segment(group.first, group.count).setZero();
      }
    }
  }
  Matrix& errors = learner.forward();
  for (Index row = 0; row < errors.rows(); ++row) {
    if (batch[row].present == nullptr) {
      kernels::softmax_in_place(row_cells(errors, row));
      errors(row, batch[row].target) -= 1;
    } else {
      errors.row(row) = errors.row(row).array().max(-30).logistic().matrix() -
                        Eigen::Map<const Row>(batch[row].present, errors.cols());
    }
  }
  learner.backward();
}

}  // namespace

void Network::Layer::apply(const Matrix& in, bool rectify, Matrix& out) const {
  multiply(in, weights, out);
  const float least = rectify ? 0 : std::numeric_limits<float>::lowest();
  for (Index row = 0; row < out.rows(); ++row)
    kernels::add_at_least(cells(bias), least, row_cells(out, row));
}

Matrix Network::logits(const Matrix& rows) const {
  Matrix out;
  Matrix in;
  for (size_t layer = 0; layer < layers.size(); ++layer) {
    in.swap(out);
    layers[layer].apply(layer == 0 ? rows : in, layer + 1 < layers.size(), out);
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
  Network network = random_network(inputs, recipe.hidden, log_prior, random);
  NetworkLearner learner(network, recipe.input_dropout, recipe.hidden_dropout, random);
  const size_t batch = std::min<size_t>(recipe.batch, examples.size());
  const size_t steps = recipe.steps(examples.size());
  size_t next = examples.size();
  for (size_t step = 0; step < steps; ++step, next += batch) {
    if (next + batch > examples.size()) {
      random.shuffle(examples);
      next = 0;
    }
    learn_from(std::span(examples).subspan(next, batch), recipe, inputs, learner, random);
    learner.update(Pace::at(step, steps, recipe.learning_rate, recipe.weight_decay));
    job.advance();
  }
  return network;
}

}  // namespace scene
