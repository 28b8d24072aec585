#include "core/vsim/model.h"

#include <algorithm>

#include "core/base/archive.h"

namespace scene::vsim {

void Model::derive_prior() {
  prior = Eigen::Map<const Eigen::RowVectorXi>(label_counts.data(), std::ssize(label_counts))
              .cast<float>();
  prior /= prior.sum();
  log_prior = prior.array().log();
}

int Model::label_index(const std::string& label) const {
  const auto found = std::ranges::lower_bound(labels, label);
  return found != labels.end() && *found == label ? static_cast<int>(found - labels.begin()) : -1;
}

std::vector<int> Model::labels_of(const Scene& scene) const {
  std::vector<int> numbers;
  numbers.reserve(scene.regions.size());
  for (const Region& region : scene.regions) numbers.push_back(label_index(region.label));
  return numbers;
}

const NeighborLda& Model::neighbor_model(const std::string& space) const {
  std::vector<std::string> names;
  for (const NeighborLda& candidate : neighbor_models) {
    if (candidate.space == space) return candidate;
    names.push_back(candidate.space);
  }
  fail("the model has no neighbours in the space '", space, "'; it has ", comma_separated(names));
}

void Model::restore() {
  const Index label_count = std::ssize(labels);
  const size_t parts = settings.folds + 1;
  const auto all_below = [](const std::vector<int32_t>& values, size_t bound) {
    return std::ranges::all_of(values, [bound](size_t value) { return value < bound; });
  };
  require_intact(label_count > 0 && label_counts.size() == labels.size() &&
                     std::ranges::min(label_counts) > 0 &&
                     all_below(references.label_of, labels.size()),
                 "the labels");
  require_intact(folds.folds == settings.folds && scene_topics.size() == parts &&
                     std::ssize(rounds) == settings.rounds,
                 "the number of its parts");
  for (const TopicModel& topics : scene_topics)
    require_intact(topics.terms() == label_count, "the scenes");
  for (const NeighborLda& space : neighbor_models) {
    require_intact(
        space.parts.size() == parts && all_below(space.members, references.label_of.size()) &&
            std::ranges::count(extractor.spaces, space.space, &Extractor::Space::name) == 1 &&
            std::ranges::all_of(
                space.parts, [&](const auto& part) { return part.topics.terms() == label_count; }),
        "a space's neighbours");
  }
  std::vector networks{&region_network, &surroundings_network, &known.network};
  for (ContextStage& round : rounds) networks.push_back(&round.network);
  for (const FoldedNetwork* network : networks) {
    require_intact(network->empty() || network->parts.front().classes() == label_count,
                   "a network's labels");
  }
  require_intact(alike_network.empty() || alike_network.parts.front().classes() == 2,
                 "the pair network");
  derive_prior();
}

}  // namespace scene::vsim
