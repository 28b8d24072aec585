#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace scene {

struct TermCount {
  int32_t term = 0;
  float count = 0;
};

}  // namespace scene

// The update of collapsed variational Bayes (CVB0). With its own token taken out of the counts,
//   P(topic | pair) ~ (document + prior) * (terms[term] + term_prior) * scale.
namespace scene::kernels {

// Rows over the topics are padded to a multiple of this, and aligned to it.
constexpr size_t kTopicLanes = 16;

// Some pairs of one document, each with another term. Every pointer is to rows of `width`.
struct Run {
  std::span<const TermCount> pairs;
  // For each pair, P(topic) as bfloat16, which halves the traffic that bounds a large sweep.
  uint16_t* shares;
  float* document;
  const float* prior;
  float* terms;
  float term_prior;
  // Zero in the padding.
  const float* scale;
  size_t width;
  // Two rows.
  float* scratch;
  // How far a share moves toward its update. Past one it overshoots, which saves sweeps, since
  // successive updates mostly point the same way.
  float stride = 1;
};

// Renews the shares, and moves the counts with them. Writes each pair's sum before normalising,
// which is proportional to the probability of one of its tokens given all others.
void learn_shares(const Run& run, float* masses);
// The same with the terms' counts held fixed.
void infer_shares(const Run& run, float* masses);
// counts += weight * shares, for one row.
void add_shares(float weight, const uint16_t* shares, std::span<float> counts);

}  // namespace scene::kernels
