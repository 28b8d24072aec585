#include "core/topics/path_counts.h"

#include "core/kernels/elementwise.h"
#include "core/kernels/products.h"

namespace scene {

PathCounts::PathCounts(const TopicModel& model)
    : model_(model),
      prior_totals_(model.topic_prior.rowwise().sum().transpose()),
      super_counts_(Row::Zero(model.super_topics())),
      counts_(MatrixOf<int32_t>::Zero(model.super_topics(), model.topics())),
      by_super_topic_(model.topic_prior),
      by_topic_(model.topic_prior.transpose()),
      scales_(model.super_prior.cwiseQuotient(prior_totals_)),
      topic_weights_(product(scales_, model.topic_prior)),
      empty_scales_(scales_),
      empty_topic_weights_(topic_weights_) {}

void PathCounts::set_count(Path path, int count) {
  const auto [s, t] = path;
  counts_(s, t) = count;
  by_super_topic_(s, t) = by_topic_(t, s) = model_.topic_prior(s, t) + static_cast<float>(count);
}

void PathCounts::change(Path path, int by) {
  const auto [s, t] = path;
  super_counts_(s) += static_cast<float>(by);
  const float scale =
      (super_counts_(s) + model_.super_prior(s)) / (super_counts_(s) + prior_totals_(s));
  kernels::add_scaled(scale - scales_(s), row_cells(by_super_topic_, s), cells(topic_weights_));
  scales_(s) = scale;
  set_count(path, counts_(s, t) + by);
  // Summed afresh: subtracting a whole count would leave more rounding error than a small prior.
  topic_weights_(t) = kernels::dot(cells(scales_), row_cells(by_topic_, t));
}

void PathCounts::clear(std::span<const Path> paths) {
  for (const Path path : paths) set_count(path, 0);
  super_counts_.setZero();
  scales_ = empty_scales_;
  topic_weights_ = empty_topic_weights_;
}

Path PathCounts::draw(std::span<const float> likelihood, Random& random) const {
  const size_t topic = kernels::draw_from_product(topic_weights(), likelihood, random.uniform());
  const size_t super_topic = kernels::draw_from_product(
      cells(scales_), row_cells(by_topic_, static_cast<Index>(topic)), random.uniform());
  return {static_cast<int32_t>(super_topic), static_cast<int32_t>(topic)};
}

}  // namespace scene
