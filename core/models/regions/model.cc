#include "core/models/regions/model.h"

#include "core/archive/archive.h"

namespace scene::vsim {

void RegionModel::derive_prior() {
  prior = labels.count_row();
  prior /= prior.sum();
  log_prior = prior.array().log();
}

void RegionModel::require_regions() const {
  if (!has_regions()) {
    fail("the model was trained on tags alone, so it cannot label regions; try scene_presence");
  }
}

std::vector<int> RegionModel::tags_of(const Scene& scene) const {
  std::vector<int> numbers;
  for (const std::string& tag : scene.tags) {
    if (const int label = labels.number_of(tag); label >= 0) numbers.push_back(label);
  }
  return numbers;
}

std::vector<int> RegionModel::labels_of(const Scene& scene) const {
  std::vector<int> numbers;
  numbers.reserve(scene.regions.size());
  for (const Region& region : scene.regions) numbers.push_back(labels.number_of(region.label));
  return numbers;
}

std::vector<const NeighborLda*> RegionModel::neighbor_models_for(
    const std::optional<std::string>& space) const {
  std::vector<const NeighborLda*> all;
  std::vector<std::string> names;
  for (const NeighborLda& candidate : neighbor_models) {
    if (candidate.space == space.value_or(spaces::kLooks)) return {&candidate};
    all.push_back(&candidate);
    names.push_back(candidate.space);
  }
  if (!space) return all;
  fail("the model has no neighbours in the space '", *space, "'; it has ", comma_separated(names));
}

void RegionModel::restore() {
  const Index label_count = labels.size();
  const size_t parts = settings.folds + 1;
  const auto all_below = [](const std::vector<int32_t>& values, size_t bound) {
    return std::ranges::all_of(values, [bound](size_t value) { return value < bound; });
  };
  require_intact(all_below(references.label_of, label_count), "the labels");
  require_intact(folds.folds == settings.folds && scene_topics.size() == parts &&
                     (!has_regions() || std::ssize(rounds) == settings.rounds),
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
  std::vector stages{&appearance, &surroundings, &known};
  for (Stage& round : rounds) stages.push_back(&round);
  for (const Stage* stage : stages)
    require_intact(stage->network.is_absent_or_has(label_count), "a network's labels");
  require_intact(alike_network.is_absent_or_has(2), "a network of yes or no");
  derive_prior();
}

}  // namespace scene::vsim
