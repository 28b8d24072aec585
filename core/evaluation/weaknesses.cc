#include "core/evaluation/weaknesses.h"

#include "core/base/text.h"

namespace scene::evaluation {
namespace {

struct Part {
  std::vector<DetectedImage> images;
  // By label.
  std::map<std::string, int64_t> boxes;
};

// Labels weigh by their boxes, or else one stray object would count as much as the whole scene.
Weakness of_scene(const std::string& name, const Part& scene, Job& job) {
  Weakness weakness{"scene", name, 0, 0};
  for (const auto& [label, ap] : score_detections(scene.images, job).ap_by_label) {
    weakness.ap += ap * static_cast<double>(scene.boxes.at(label));
    weakness.boxes += scene.boxes.at(label);
  }
  weakness.ap /= static_cast<double>(weakness.boxes);
  return weakness;
}

}  // namespace

std::vector<Weakness> find_weaknesses(std::span<const DetectedImage> images,
                                      std::span<const std::string> scenes, Job& job) {
  std::map<std::string, int64_t> of_label;
  std::map<std::string, Part> by_scene;
  std::array<int64_t, kAreaBands.size()> of_band{};
  for (size_t image = 0; image < images.size(); ++image) {
    Part& scene = by_scene[scenes[image]];
    scene.images.push_back(images[image]);
    for (const Region& truth : images[image].truths) {
      if (!counts_in(truth, kAreaBands.front())) continue;
      ++of_label[truth.label];
      ++scene.boxes[truth.label];
      for (size_t band = 1; band < kAreaBands.size(); ++band)
        of_band[band] += counts_in(truth, kAreaBands[band]) ? 1 : 0;
    }
  }
  std::vector<Weakness> weaknesses;
  const DetectionScores scores = score_detections(images, job);
  weaknesses.reserve(scores.ap_by_label.size());
  for (const auto& [label, ap] : scores.ap_by_label)
    weaknesses.push_back({"label", label, ap, of_label[label]});
  for (size_t band = 0; const char* size : {"small", "medium", "large"}) {
    ++band;
    for (const auto& [figure, ap] : scores.summary) {
      if (figure == concat("ap_", size)) weaknesses.push_back({"size", size, ap, of_band[band]});
    }
  }
  for (const auto& [name, scene] : by_scene) {
    if (!name.empty() && !scene.boxes.empty()) weaknesses.push_back(of_scene(name, scene, job));
  }
  std::ranges::stable_sort(weaknesses, {}, &Weakness::ap);
  return weaknesses;
}

}  // namespace scene::evaluation
