#include "core/evaluation/weaknesses.h"

#include "core/base/text.h"

namespace scene::evaluation {

std::vector<Weakness> find_weaknesses(std::span<const DetectedImage> images,
                                      std::span<const std::string> scenes, Job& job) {
  std::map<std::string, int64_t> of_label;
  std::array<int64_t, kAreaBands.size()> of_band{};
  std::map<std::string, std::pair<std::vector<DetectedImage>, int64_t>> by_scene;
  for (size_t image = 0; image < images.size(); ++image) {
    auto& [members, boxes] = by_scene[scenes[image]];
    members.push_back(images[image]);
    for (const Region& truth : images[image].truths) {
      if (!counts_in(truth, kAreaBands.front())) continue;
      ++of_label[truth.label];
      ++boxes;
      for (size_t band = 1; band < kAreaBands.size(); ++band)
        of_band[band] += counts_in(truth, kAreaBands[band]) ? 1 : 0;
    }
  }
  std::vector<Weakness> weaknesses;
  const DetectionScores scores = score_detections(images, job);
  for (const auto& [label, ap] : scores.ap_by_label)
    weaknesses.push_back({"label", label, ap, of_label[label]});
  for (size_t band = 0; const char* size : {"small", "medium", "large"}) {
    ++band;
    for (const auto& [figure, ap] : scores.summary) {
      if (figure == concat("ap_", size)) weaknesses.push_back({"size", size, ap, of_band[band]});
    }
  }
  for (const auto& [name, scene] : by_scene) {
    if (name.empty() || scene.second == 0) continue;
    weaknesses.push_back(
        {"scene", name, score_detections(scene.first, job).summary.front().second, scene.second});
  }
  std::ranges::stable_sort(weaknesses, {}, &Weakness::ap);
  return weaknesses;
}

}  // namespace scene::evaluation
