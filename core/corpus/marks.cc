#include "core/corpus/marks.h"

#include <algorithm>

#include "core/base/hash.h"

namespace scene {
namespace {

// Rounded, so that a number that went through text is the same; and with one zero, not two.
float rough(double value) { return static_cast<float>(std::clamp(value, -1e30, 1e30)) + 0.0F; }

}  // namespace

std::vector<uint64_t> marks_of(const Scene& scene) {
  std::vector<uint64_t> marks;
  for (const Region& region : scene.regions) {
    const Box& box = region.box;
    marks.push_back(hash_of("box", rough(box.x), rough(box.y), rough(box.w), rough(box.h)));
  }
  if (!scene.claims.empty()) {
    // A sum, since the claims are in the order of their labels.
    uint64_t scores = 0;
    for (const Claim& claim : scene.claims) scores += hash_of("claim", rough(claim.score));
    marks.push_back(scores);
  }
  std::ranges::sort(marks);
  marks.erase(std::ranges::unique(marks).begin(), marks.end());
  return marks;
}

}  // namespace scene
