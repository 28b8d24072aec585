#pragma once

#include <map>
#include <optional>

#include "core/base/json.h"
#include "core/corpus/scene.h"

namespace scene::report {

// The pictures of a report. Each is asked for by its place, and all are made at the end.
class Album {
 public:
  using ImageLoader = std::function<ImageScenes(int64_t)>;

  size_t thumbnail(int64_t image_id);
  // With its boxes, for the page to draw.
  size_t scene(int64_t image_id);
  // The region with a margin, and its box.
  size_t crop(int64_t image_id, int64_t region_id);
  // The same for a box that is suggested, beside the region that it would mend. The image's scene
  // then has that box too, with id_of_suggestion() of the place.
  size_t suggestion(int64_t image_id, std::optional<int64_t> region_id, const Box& box);
  static std::string id_of_suggestion(size_t place) { return "s" + std::to_string(place); }

  // For each place: a JPEG in base 64, and boxes in fractions of it. Null where there is none.
  Json develop(const ImageLoader& image_of, const ContentLoader& load, Job& job) const;

 private:
  struct View {
    int64_t image_id;
    int side;
    std::optional<int64_t> region_id;
    // Among suggestions_.
    std::optional<size_t> suggestion = {};

    auto operator<=>(const View&) const = default;
  };

  size_t place_of(const View& view);

  std::map<View, size_t> places_;
  std::vector<Box> suggestions_;
};

}  // namespace scene::report
