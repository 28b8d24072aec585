#include "core/corpus/folds.h"

#include <algorithm>
#include <map>
#include <set>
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

// What goes into one fold.
struct Bundle {
  std::vector<const ImageKey*> images;
  std::set<uint64_t> contents;
  // Pictures with the same leader that are not among the images.
  std::vector<uint64_t> followers;
};

std::vector<Bundle> bundle_images(std::span<const ImageKey> scenes, int folds,
                                  const PictureLeaders& leaders) {
  std::map<uint64_t, size_t> with_marks;
  for (const ImageKey& scene : scenes) ++with_marks[hash_of_marks(scene)];
  std::vector<Bundle> bundles;
  std::map<uint64_t, size_t> bundle_of;
  std::set<uint64_t> names;
  for (const ImageKey& scene : scenes) {
    if (!names.insert(scene.name).second) continue;
    // Without pictures, a few images with the same boxes are copies. Many have a fixed layout, and
    // would fill a fold.
    const uint64_t marks = hash_of_marks(scene);
    const bool by_marks = !scene.has_picture() && !scene.marks.empty() &&
                          with_marks[marks] * 2 * folds <= scenes.size();
    const uint64_t content = by_marks ? marks : scene.picture;
    const uint64_t leader = leaders.contains(content) ? leaders.at(content) : content;
    const auto [entry, is_new] = bundle_of.emplace(leader, bundles.size());
    Bundle& bundle = is_new ? bundles.emplace_back() : bundles[entry->second];
    bundle.images.push_back(&scene);
    bundle.contents.insert(content);
  }
  for (const auto& [picture, leader] : leaders) {
    const auto found = bundle_of.find(leader);
    if (found != bundle_of.end() && !bundles[found->second].contents.contains(picture))
      bundles[found->second].followers.push_back(picture);
  }
  return bundles;
}

// The largest first, each to the emptiest fold.
Dealt deal_bundles(std::vector<Bundle> bundles, int folds) {
  std::ranges::stable_sort(bundles, std::greater(),
                           [](const Bundle& bundle) { return bundle.contents.size(); });
  std::vector<size_t> sizes(folds);
  Dealt dealt;
  for (const Bundle& bundle : bundles) {
    const auto fold = static_cast<uint8_t>(std::ranges::min_element(sizes) - sizes.begin());
    sizes[fold] += bundle.contents.size();
    for (const ImageKey* image : bundle.images) dealt[image->name] = dealt[image->picture] = fold;
    for (const uint64_t picture : bundle.followers) dealt[picture] = fold;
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

FoldMap FoldMap::deal(std::span<const ImageKey> scenes, int folds, const PictureLeaders& leaders) {
  Dealt dealt = deal_bundles(bundle_images(scenes, folds, leaders), folds);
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
