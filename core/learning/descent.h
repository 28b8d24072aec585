#pragma once

#include "core/base/random.h"
#include "core/kernels/elementwise.h"
#include "core/learning/network.h"

// The parts from which a network's training by Adam is put together.
namespace scene {

// The size of one step. It rises at first, and then falls to zero.
struct Pace {
  float rate = 0;
  // For the start of Adam's averages at zero.
  float correction = 1;
  float weight_decay = 0;

  static Pace at(size_t step, size_t steps, float learning_rate, float weight_decay);
  Pace without_decay() const { return {rate, correction, 0}; }
};

// The gradient of one array of weights since the last step, and Adam's averages of it.
template <class Dense>
struct Moments {
  explicit Moments(const Dense& weights)
      : gradient(Dense::Zero(weights.rows(), weights.cols())),
        mean(gradient),
        mean_square(gradient) {}

  void update(Dense& weights, Pace pace) {
    kernels::adam_step({pace.rate * pace.correction, 1 - pace.rate * pace.weight_decay,
                        cells(gradient), cells(mean), cells(mean_square), cells(weights)});
  }

  Dense gradient;
  Dense mean;
  Dense mean_square;
};

// Masks are windows, at random offsets, into one table of kept and dropped factors.
class Dropout {
 public:
  Dropout(float rate, Index widest, Random& random);

  float kept() const { return kept_; }
  void apply(Matrix& rows, Random& random) const;

 private:
  Row factors_;
  float kept_;
};

Network::Layer random_layer(Index inputs, Index outputs, Random& random);
// Its last layer has no weights yet, so it gives the logits `log_prior`.
Network random_network(Index inputs, const std::vector<Index>& hidden, const Row& log_prior,
                       Random& random);

class LayerLearner {
 public:
  explicit LayerLearner(Network::Layer& layer)
      : layer_(&layer), weights_(layer.weights), bias_(layer.bias) {}

  // Adds to the gradient, from the layer's inputs and the errors of its outputs.
  void gather(const Matrix& inputs, const Matrix& errors);
  // The errors of its inputs, times `scale`, which stays the same from one step to the next.
  void pass_back(const Matrix& errors, float scale, Matrix& below);
  void update(Pace pace);

 private:
  Network::Layer* layer_;
  Moments<Matrix> weights_;
  Moments<Row> bias_;
  bool has_gradient_ = false;
  // Empty until it is needed after a step.
  Matrix transposed_;
  Matrix scratch_;
};

class NetworkLearner {
 public:
  NetworkLearner(Network& network, float input_dropout, float hidden_dropout, Random& random);

  Matrix& inputs() { return activations_.front(); }
  // The logits of the inputs. The caller replaces them by their errors.
  Matrix& forward();
  // Adds to the gradient. The inputs' errors take no account of their dropout.
  void backward(Matrix* input_errors = nullptr);
  void update(Pace pace);

 private:
  Network& network_;
  Random& random_;
  Dropout input_dropout_;
  Dropout hidden_dropout_;
  std::vector<LayerLearner> layers_;
  std::vector<Matrix> activations_;
  Matrix errors_;
};

}  // namespace scene
