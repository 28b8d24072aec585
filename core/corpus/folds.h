#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/corpus/scene.h"

namespace scene {

// How a model recognises an image that it was trained on.
struct ImageKey {
  uint64_t name = 0;
  // Of the encoded picture, or the name's if there is none.
  uint64_t picture = 0;
  std::vector<uint64_t> marks = {};

  bool has_picture() const { return picture != name; }
  static ImageKey of(const Scene& scene, const SceneContent& content);
};

// For the digest of a picture, that of the first picture whose fold it must share.
using PictureLeaders = std::unordered_map<uint64_t, uint64_t>;

// Which fold each training image is in. Folds count from zero; their number stands for "in none".
struct FoldMap {
  int32_t folds = 0;
  // Pictures, names, and marks that only one fold has. Ascending, with each one's fold.
  std::vector<uint64_t> keys;
  std::vector<uint8_t> fold_of_key;

  // Deals the images out evenly. Copies of one image share a fold, and so do the pictures with one
  // leader. It takes a key for each scene.
  static FoldMap deal(std::span<const ImageKey> scenes, int folds, const PictureLeaders& leaders);
  // By its picture, else by its marks, else by its name.
  int fold_of(const ImageKey& image) const;

  static void fields(auto& self, auto&& field) {
    field("folds", self.folds);
    field("keys", self.keys);
    field("fold_of_key", self.fold_of_key);
  }
  void restore() const;
};

}  // namespace scene
