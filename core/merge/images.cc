#include "core/merge/images.h"

#include <algorithm>

#include "core/base/hash.h"

namespace scene::merge {
namespace {

using formats::DatasetImage;

uint64_t stem_key(const std::string& split, const std::string& name, bool has_picture) {
  const std::filesystem::path path(name);
  return hash_of(split, (has_picture ? path.stem() : path.filename()).native());
}

}  // namespace

uint64_t key_of_image(const Origin& origin, const DatasetImage& image) {
  return hash_of(origin.digest, image.name);
}

uint64_t alias_of_image(const Folders& folders, const DatasetImage& image) {
  if (!image.file.empty()) return hash_of(folders.remembered_path(image.file));
  return image.stated_name.empty() ? 0 : hash_of(image.stated_name);
}

// A key of zero is none.
template <class OfKnown>
ImageMatch::Index ImageMatch::index_of_untaken(const OfKnown& key_of) const {
  Index index;
  for (size_t old = known_.size(); old-- > 0;) {
    if (const uint64_t key = taken_[old] ? 0 : key_of(known_[old]); key != 0)
      index.emplace(key, old);
  }
  return index;
}

template <class OfKnown, class OfImage>
void ImageMatch::match_by(std::span<const formats::Dataset> datasets, const OfKnown& of_known,
                          const OfImage& of_image) {
  Index index = index_of_untaken(of_known);
  for (size_t dataset = 0; dataset < datasets.size(); ++dataset) {
    for (size_t image = 0; !index.empty() && image < matches_[dataset].size(); ++image) {
      const KnownImage*& match = matches_[dataset][image];
      if (match == nullptr) take(index, of_image(dataset, datasets[dataset].images[image]), match);
    }
  }
}

void ImageMatch::take(Index& index, uint64_t key, const KnownImage*& match) {
  const auto found = index.find(key);
  if (found == index.end()) return;
  taken_[found->second] = true;
  match = &known_[found->second];
  index.erase(found);
}

ImageMatch::ImageMatch(std::span<const formats::Dataset> datasets, std::span<const Origin> origins,
                       std::span<const Folders> folders, Memory& memory) {
  for (size_t dataset = 0; dataset < datasets.size(); ++dataset) {
    matches_.emplace_back(datasets[dataset].images.size());
    if (const std::optional<KnownOrigin>& origin = origins[dataset].known)
      std::ranges::move(memory.images(origin->id), std::back_inserter(known_));
  }
  taken_.resize(known_.size());
  for (const KnownImage& image : known_) {
    if (image.digest && !image.facts.picture.size.empty())
      pictures_.emplace(*image.digest, image.facts.picture);
  }
  // The key has the name as the file gave it, even if the import stored the image under another.
  match_by(
      datasets, [](const KnownImage& old) { return old.key; },
      [&](size_t dataset, const DatasetImage& image) {
        return key_of_image(origins[dataset], image);
      });
  match_by(
      datasets, [](const KnownImage& old) { return hash_of(old.name); },
      [](size_t, const DatasetImage& image) { return hash_of(image.name); });
  match_by(
      datasets, [](const KnownImage& old) { return old.facts.alias; },
      [&](size_t dataset, const DatasetImage& image) {
        return alias_of_image(folders[dataset], image);
      });
  // Schema 1 kept no alias.
  match_by(
      datasets,
      [](const KnownImage& old) {
        return old.assumed ? stem_key(old.split, old.name, old.digest.has_value()) : 0;
      },
      [](size_t, const DatasetImage& image) {
        return stem_key(image.split, image.name, !image.picture.empty());
      });
  by_picture_ = index_of_untaken([](const KnownImage& old) { return old.digest.value_or(0); });
  find_gaps();
}

void ImageMatch::find_gaps() {
  for (const std::vector<const KnownImage*>& matches : matches_) {
    const auto first = std::ranges::find_if(matches, std::identity());
    bool is_in_gap = first != matches.end() && ((*first)->gaps & KnownImage::kLostImageBefore) != 0;
    std::vector<bool>& in_gap = in_gap_.emplace_back();
    for (const KnownImage* match : matches) {
      if (match != nullptr && match->gaps != 0)
        is_in_gap = (match->gaps & KnownImage::kLostImageAfter) != 0;
      in_gap.push_back(is_in_gap);
    }
  }
}

void ImageMatch::match_by_picture(size_t dataset, size_t image, uint64_t digest) {
  if (known(dataset, image) == nullptr) take(by_picture_, digest, matches_[dataset][image]);
}

std::vector<const KnownImage*> ImageMatch::not_found(int64_t origin_id) const {
  std::vector<const KnownImage*> images;
  for (size_t old = 0; old < known_.size(); ++old) {
    if (!taken_[old] && known_[old].origin_id == origin_id) images.push_back(&known_[old]);
  }
  return images;
}

}  // namespace scene::merge
