#pragma once

#include <array>
#include <functional>
#include <optional>

#include "core/corpus/corpus.h"
#include "core/corpus/marks.h"

namespace scene {

// What one training image held, so that it can be found in any database and under any name.
struct Identity {
  // hash_of() the encoded picture, or zero.
  uint64_t picture = 0;
  std::vector<uint64_t> marks;
};

// Those of a model's training images, by the names that they had then.
struct Identities {
  // Hashed, and ascending.
  std::vector<uint64_t> names;
  std::vector<uint64_t> pictures;
  // kKeptMarks for each image, filled up with zeros.
  std::vector<uint64_t> marks;

  // `pictures` has an Identity::picture for each image.
  static Identities of(std::span<const ImageScenes> images, std::span<const uint64_t> pictures);
  // It is empty where the model has only the name.
  Identity find(const std::string& name) const;

  static void fields(auto& self, auto&& field) {
    field("names", self.names);
    field("pictures", self.pictures);
    field("marks", self.marks);
  }
  void restore() const;
};

// Whether the corpus's image has the same picture or, if either has none, half of the marks.
// Nothing if there is nothing to compare.
std::optional<bool> has_content(Corpus& corpus, int64_t image_id, const Identity& identity);

// Finds images by their content. It reads the corpus when it is first asked, and only what it
// needs. Every call must be given the same images.
class ContentIndex {
 public:
  using Source = std::function<Corpus&()>;

  // The ids, ascending, of every image with the picture, or else of the one with the most marks.
  std::vector<int64_t> find(const Source& source, const Identity& identity, Job& job);

 private:
  using Holders = std::vector<std::pair<uint64_t, int64_t>>;

  const Holders& pictures(const Source& source, Job& job);
  const Holders& marks(const Source& source, bool with_pictures, Job& job);

  std::optional<Holders> pictures_;
  std::vector<int64_t> without_pictures_;
  // Of the images without pictures, and of all.
  std::array<std::optional<Holders>, 2> marks_;
};

}  // namespace scene
