#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Loops over arrays, on the best vector instructions of the machine. Arrays passed together have
// the same length.
namespace scene::kernels {

// y += scale * x
void add_scaled(float scale, std::span<const float> x, std::span<float> y);
// y *= x
void scale_each(std::span<const float> x, std::span<float> y);
// y = max(y + x, least)
void add_at_least(std::span<const float> x, float least, std::span<float> y);
// y = x where y is positive, and zero elsewhere.
void gate(std::span<const float> x, std::span<float> y);
// y = (x + shift) * scale
void shift_and_scale(std::span<const float> x, float shift, std::span<const float> scale,
                     std::span<float> y);
float dot(std::span<const float> x, std::span<const float> y);
// Of positive values.
void log_in_place(std::span<float> values);
// Turns logits into probabilities, none of them zero, and returns log(sum(exp(logits))).
float softmax_in_place(std::span<float> logits);
// round(value * scale + offset), clamped to the coordinates of a PointIndex.
void quantise(std::span<const float> values, float scale, float offset, std::span<uint8_t> bytes);
// An index in proportion to x * y, given a number in [0, 1). Zeros pad them to a multiple of
// kDrawLanes.
constexpr size_t kDrawLanes = 16;
size_t draw_from_product(std::span<const float> x, std::span<const float> y, float uniform);
// positive += max(values - threshold, 0), and negative likewise for -values.
void add_rectified(std::span<const float> values, float threshold, std::span<float> positive,
                   std::span<float> negative);

// One step of Adam with decoupled weight decay.
struct AdamStep {
  static constexpr float kMeanDecay = 0.9F;
  static constexpr float kSquareDecay = 0.99F;

  // The learning rate, with the correction for the averages' start at zero.
  float rate;
  // The factor that weight decay leaves of each weight.
  float shrink;
  std::span<const float> gradient;
  std::span<float> mean;
  std::span<float> mean_square;
  std::span<float> weights;
};
void adam_step(const AdamStep& step);

}  // namespace scene::kernels
