#include "core/topics/path_counts.h"

#include <utility>

#include "core/kernels/elementwise.h"
#include "core/kernels/products.h"

namespace scene {

PathCounts::PathCounts(const TopicModel& model)
    : model_(model),
      prior_totals_(model.topic_prior.rowwise().sum().transpose()),
      super_counts_(Row::Zero(model.super_topics())),
      counts_(MatrixOf<int32_t>::Zero(model.super_topics(), model.topics())),
      by_super_topic_(TopicRows::of(model.topic_prior)),
      by_topic_(TopicRows::of(model.topic_prior.transpose())),
      scales_(TopicRows::of(model.super_prior.cwiseQuotient(prior_totals_).replicate(2, 1))),
      topic_weights_(TopicRows::of(product(scales_.matrix(), model.topic_prior))) {}

void PathCounts::set_count(Path path, int count) {
  const auto [s, t] = path;
  counts_(s, t) = count;
  by_super_topic_.data(s)[t] = by_topic_.data(t)[s] =
      model_.topic_prior(s, t) + static_cast<float>(count);
}

void PathCounts::change(Path path, int by) {
  const auto [s, t] = path;
  float& scale = scales_.data()[s];
  float& weight = topic_weights_.data()[t];
  // With one super-topic, its scale is common to all topics and can stay as it is.
  if (super_counts_.size() == 1) {
    set_count(path, counts_(s, t) + by);
    weight = scale * by_topic_.data(t)[s];
    return;
  }
  last_super_topic_ = s;
  const float tokens = super_counts_(s) += static_cast<float>(by);
  const float before =
      std::exchange(scale, (tokens + model_.super_prior(s)) / (tokens + prior_totals_(s)));
  kernels::add_scaled(scale - before, by_super_topic_.padded(s), topic_weights_.padded());
  set_count(path, counts_(s, t) + by);
  // Subtracting a whole count would leave more rounding error than a small prior, so it is summed
  // afresh.
  weight = by > 0 ? weight + scale : kernels::dot(scales_.padded(), by_topic_.padded(t));
}

void PathCounts::clear(std::span<const Path> paths) {
  for (const Path path : paths) set_count(path, 0);
  super_counts_.setZero();
  scales_.row() = scales_.row(1);
  topic_weights_.row() = topic_weights_.row(1);
}

Path PathCounts::draw(std::span<const float> likelihood, Random& random) {
  const auto topic = static_cast<int32_t>(
      kernels::draw_from_product(topic_weights_.padded(), likelihood, random.uniform()));
  // A document's tokens mostly share one super-topic, so the last one is tried first.
  float& scale = scales_.data()[last_super_topic_];
  if (super_counts_.size() == 1 || random.uniform() * topic_weights_.data()[topic] <
                                       scale * by_topic_.data(topic)[last_super_topic_])
    return {last_super_topic_, topic};
  const float kept = std::exchange(scale, 0.0F);
  const size_t other =
      kernels::draw_from_product(scales_.padded(), by_topic_.padded(topic), random.uniform());
  scale = kept;
  return {static_cast<int32_t>(other), topic};
}

float PathCounts::probability(std::span<const float> likelihood) const {
  return kernels::dot(topic_weights_.padded(), likelihood) / topic_weights().sum();
}

Regrouper::Regrouper(const TopicModel& model)
    : model_(model),
      prior_by_topic_(model.topic_prior.transpose()),
      totals_(prior_by_topic_.colwise().sum()),
      ones_(TopicRows::of(Row::Ones(model.super_topics()))),
      weights_(1, model.super_topics()),
      seen_(Row::Zero(model.topics())) {}

void Regrouper::regroup(std::span<Path> paths, Random& random) {
  if (paths.empty() || ones_.topics() == 1) return;
  const int32_t group = paths[random.below(paths.size())].super_topic;
  auto weights = weights_.row();
  weights.setOnes();
  for (const Path path : paths) weights(path.super_topic) = path.super_topic == group ? 1 : 0;
  float members = 0;
  for (const Path path : paths) {
    if (path.super_topic != group) continue;
    weights.array() *= (model_.super_prior.array() + members) / (totals_.array() + members) *
                       (prior_by_topic_.row(path.topic).array() + seen_(path.topic));
    weights *= 1 / weights.sum();
    ++members;
    ++seen_(path.topic);
  }
  const auto drawn = static_cast<int32_t>(
      kernels::draw_from_product(weights_.padded(), ones_.padded(), random.uniform()));
  for (Path& path : paths) {
    seen_(path.topic) = 0;
    if (path.super_topic == group) path.super_topic = drawn;
  }
}

}  // namespace scene
