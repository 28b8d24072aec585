#include "core/report/scenes.h"

#include "core/base/text.h"
#include "core/models/vsim/mixture.h"

namespace scene::report {

std::vector<int> known_labels(const vsim::Model& model, const Scene& scene) {
  std::vector<int> labels =
      model.regions.has_regions() ? model.regions.labels_of(scene) : model.regions.tags_of(scene);
  std::erase(labels, -1);
  return labels;
}

std::string name_of_scene(const vsim::Model& model, const Scene& scene) {
  std::vector<int> labels = known_labels(model, scene);
  if (labels.empty()) return {};
  Index topic = 0;
  vsim::mixture_of_labels(model, std::move(labels)).colwise().sum().maxCoeff(&topic);
  const Row weights = model.regions.scene_topics.back().term_given_topic.col(topic).transpose();
  constexpr size_t kMostNames = 3;
  std::vector<std::string> names;
  for (const Index label : largest_first(cells(weights), kMostNames)) {
    if (weights(label) >= weights.maxCoeff() / 10) names.push_back(model.regions.labels[label]);
  }
  return comma_separated(names);
}

}  // namespace scene::report
