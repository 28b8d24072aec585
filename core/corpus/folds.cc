#include "core/corpus/folds.h"

#include <algorithm>
#include <map>

#include "core/archive/archive.h"
#include "core/base/hash.h"

namespace scene {

ImageKey ImageKey::of(const Scene& scene, const SceneContent& content) {
  const uint64_t name = hash_of(scene.image);
  return {name, content.pixels.empty() ? name : hash_of(content.pixels)};
}

FoldMap FoldMap::deal(std::span<const ImageKey> images, int folds) {
  std::map<uint64_t, uint8_t> dealt;
  int pictures = 0;
  for (const ImageKey& image : images) {
    const auto [entry, is_new] = dealt.emplace(image.picture, pictures % folds);
    pictures += is_new ? 1 : 0;
    dealt.emplace(image.name, entry->second);
  }
  FoldMap map;
  map.folds = folds;
  for (const auto& [key, fold] : dealt) {
    map.keys.push_back(key);
    map.fold_of_key.push_back(fold);
  }
  return map;
}

int FoldMap::fold_of(const ImageKey& image) const {
  // By name too, for an image whose picture was deleted or saved again since.
  for (const uint64_t key : {image.picture, image.name}) {
    const auto found = std::ranges::lower_bound(keys, key);
    if (found != keys.end() && *found == key) return fold_of_key[found - keys.begin()];
  }
  return folds;
}

void FoldMap::restore() const {
  require_intact(keys.size() == fold_of_key.size() &&
                     std::ranges::all_of(fold_of_key, [this](int fold) { return fold < folds; }),
                 "the map of folds");
}

}  // namespace scene
