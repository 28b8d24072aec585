#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "core/merge/folders.h"
#include "core/merge/origin.h"

namespace scene::merge {

// Which images of the files are which of those that were read before. An image may go from one data
// set of a reading to another, as from train.json to val.json.
class ImageMatch {
 public:
  // Matches all that names can tell.
  ImageMatch(std::span<const formats::Dataset> datasets, std::span<const Origin> origins,
             std::span<const Folders> folders, Memory& memory);

  // Null for a new image.
  const KnownImage* known(size_t dataset, size_t image) const { return matches_[dataset][image]; }
  // Gives an image that is still new the known one with its picture, if that has not been found.
  void match_by_picture(size_t dataset, size_t image, uint64_t digest);
  // Whether the ids of its neighbours show that a new image may have been deleted under schema 1.
  bool lies_in_gap(size_t dataset, size_t image) const { return in_gap_[dataset][image]; }
  std::vector<const KnownImage*> not_found(int64_t origin_id) const;
  const formats::KnownPictures& pictures() const { return pictures_; }

 private:
  using Index = std::unordered_multimap<uint64_t, size_t>;

  template <class OfKnown>
  Index index_of_untaken(const OfKnown& key_of) const;
  template <class OfKnown, class OfImage>
  void match_by(std::span<const formats::Dataset> datasets, const OfKnown& of_known,
                const OfImage& of_image);
  void take(Index& index, uint64_t key, const KnownImage*& match);
  void find_gaps();

  std::vector<KnownImage> known_;
  std::vector<bool> taken_;
  std::vector<std::vector<const KnownImage*>> matches_;
  std::vector<std::vector<bool>> in_gap_;
  Index by_picture_;
  formats::KnownPictures pictures_;
};

uint64_t key_of_image(const Origin& origin, const formats::DatasetImage& image);
// See ImageFacts.
uint64_t alias_of_image(const Folders& folders, const formats::DatasetImage& image);

}  // namespace scene::merge
