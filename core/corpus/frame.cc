#include "core/corpus/frame.h"

namespace scene {

cv::Size2d frame_of(const Scene& scene, cv::Size picture) {
  if (scene.width > 0 && scene.height > 0) return {scene.width, scene.height};
  if (!picture.empty()) return picture;
  cv::Size2d frame(1e-6, 1e-6);
  for (const Region& region : scene.regions) {
    frame = {std::max(frame.width, region.box.right()),
             std::max(frame.height, region.box.bottom())};
  }
  return frame;
}

std::vector<Box> unit_boxes(const Scene& scene, cv::Size2d frame) {
  constexpr double kThinnest = 1e-3;
  std::vector<Box> boxes;
  for (const Region& region : scene.regions) {
    const Box box = region.box.scaled(1 / frame.width, 1 / frame.height);
    const double x = std::clamp(box.x, 0.0, 1 - kThinnest);
    const double y = std::clamp(box.y, 0.0, 1 - kThinnest);
    boxes.push_back({x, y, std::max(kThinnest, std::min(box.right(), 1.0) - x),
                     std::max(kThinnest, std::min(box.bottom(), 1.0) - y)});
  }
  return boxes;
}

}  // namespace scene
