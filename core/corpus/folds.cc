#include "core/corpus/folds.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/archive/archive.h"
#include "core/base/hash.h"
#include "core/corpus/marks.h"

namespace scene {
namespace {

using Dealt = std::map<uint64_t, uint8_t>;

uint64_t hash_of_marks(const ImageKey& scene) {
  Hash hash;
  for (const uint64_t mark : scene.marks) hash.add(mark);
  return hash.value();
}

Dealt deal_images(std::span<const ImageKey> scenes, int folds) {
  std::map<uint64_t, size_t> with_marks;
  for (const ImageKey& scene : scenes) ++with_marks[hash_of_marks(scene)];
  Dealt dealt;
  Dealt of_content;
  for (const ImageKey& scene : scenes) {
    if (dealt.contains(scene.name)) continue;
    // Without pictures, a few images with the same boxes are copies. Many have a fixed layout, and
    // would fill a fold.
    const uint64_t marks = hash_of_marks(scene);
    const bool by_marks = !scene.has_picture() && !scene.marks.empty() &&
                          with_marks[marks] * 2 * folds <= scenes.size();
    const uint8_t fold =
        of_content.emplace(by_marks ? marks : scene.picture, of_content.size() % folds)
            .first->second;
    dealt[scene.name] = dealt[scene.picture] = fold;
  }
  return dealt;
}

// A mark that two folds have would send one of its images to a fold that was trained on it.
void add_marks(std::span<const ImageKey> scenes, Dealt& dealt) {
  constexpr int kSeveral = -1;
  std::unordered_map<uint64_t, int> fold_of_mark;
  for (const ImageKey& scene : scenes) {
    const int fold = dealt.at(scene.name);
    for (const uint64_t mark : scene.marks) {
      int& known = fold_of_mark.emplace(mark, fold).first->second;
      if (known != fold) known = kSeveral;
    }
  }
  for (const ImageKey& scene : scenes) {
    size_t kept = 0;
    for (const uint64_t mark : scene.marks) {
      const int fold = fold_of_mark[mark];
      if (fold != kSeveral && kept++ < kKeptMarks) dealt.emplace(mark, fold);
    }
  }
}

}  // namespace

ImageKey ImageKey::of(const Scene& scene, const SceneContent& content) {
  const uint64_t name = hash_of(scene.image);
  return {name, content.pixels.empty() ? name : hash_of(content.pixels), marks_of(scene)};
}

FoldMap FoldMap::deal(std::span<const ImageKey> scenes, int folds) {
  Dealt dealt = deal_images(scenes, folds);
  add_marks(scenes, dealt);
  FoldMap map;
  map.folds = folds;
  for (const auto& [key, fold] : dealt) {
    map.keys.push_back(key);
    map.fold_of_key.push_back(fold);
  }
  return map;
}

int FoldMap::fold_of(const ImageKey& image) const {
  const auto fold_of_one = [this](uint64_t key) {
    const auto found = std::ranges::lower_bound(keys, key);
    return found != keys.end() && *found == key ? fold_of_key[found - keys.begin()] : folds;
  };
  if (const int fold = fold_of_one(image.picture); image.has_picture() && fold < folds) return fold;
  std::map<int, int> votes;
  for (const uint64_t mark : image.marks) ++votes[fold_of_one(mark)];
  votes.erase(folds);
  // The name is for an image whose content has all changed, as when it was scaled. Taking a
  // stranger for it does little harm, and missing it would score it by parts that saw it.
  int best = fold_of_one(image.name);
  int most = votes.contains(best) ? votes[best] : 0;
  for (const auto& [fold, count] : votes) {
    if (count > most) std::tie(best, most) = std::pair(fold, count);
  }
  return best;
}

void FoldMap::restore() const {
  require_intact(keys.size() == fold_of_key.size() &&
                     std::ranges::all_of(fold_of_key, [this](int fold) { return fold < folds; }),
                 "the map of folds");
}

}  // namespace scene
