#pragma once

#include <span>

#include "core/kernels/byte_products.h"

// What a transformer computes between its products.
namespace scene::kernels {

// y = (x - its mean) / sqrt(its variance + epsilon) * gain + bias
void normalise(std::span<const float> x, float epsilon, std::span<const float> gain,
               std::span<const float> bias, std::span<float> y);

// x times the normal distribution function of x, to within 0.001.
void gelu_in_place(std::span<float> values);

// Each row of logits, which are to base two, as weights that sum to one. The columns are whole
// groups, as multiply() gives them.
void attention_weights(const Eigen::Ref<const Matrix>& logits, ByteRows& weights);

}  // namespace scene::kernels
