#include "core/report/album.h"

#include <algorithm>

#include <leptonica/allheaders.h>

#include "core/base/error.h"
#include "core/report/drawing.h"

namespace scene::report {
namespace {

constexpr int kThumbnailSide = 112;
constexpr int kSceneSide = 256;
constexpr int kCropSide = 192;
// A page of thousands of boxes is slow, and shows nothing.
constexpr size_t kMostBoxes = 100;

std::string base64(const std::string& bytes) {
  int size = 0;
  const std::unique_ptr<char, decltype(&lept_free)> text(
      encodeBase64(reinterpret_cast<const l_uint8*>(bytes.data()), static_cast<int>(bytes.size()),
                   &size),
      lept_free);
  if (!text) throw std::bad_alloc();
  return {text.get(), static_cast<size_t>(size)};
}

struct Outline {
  std::string id;
  std::string label;
  Box box;

  static Outline of(const Region& region) {
    return {std::to_string(region.id), region.label, region.box};
  }
};

Json placed(const Outline& outline, const Box& shown) {
  const Box& box = outline.box;
  const auto part = [](double length, double whole) {
    return std::round(1e4 * length / whole) / 1e4;
  };
  return {{"id", outline.id},
          {"label", outline.label},
          {"box",
           {part(box.x - shown.x, shown.w), part(box.y - shown.y, shown.h), part(box.w, shown.w),
            part(box.h, shown.h)}}};
}

Json picture_of(const Canvas& canvas, std::span<const Outline> outlines) {
  Json boxes = Json::array();
  for (const Outline& outline : outlines) boxes.push_back(placed(outline, canvas.shown()));
  return {{"jpeg", base64(encode_jpeg(canvas.rgb()))}, {"boxes", std::move(boxes)}};
}

// `wanted` are those of the image's crops.
Json whole_view(const ImageScenes& image, Canvas canvas, int side, std::vector<Outline> wanted) {
  canvas.narrow_to(canvas.whole(), side);
  if (side != kSceneSide) return picture_of(canvas, {});
  std::vector<Outline> outlines;
  for (const Scene& scene : image) {
    for (const Region& region : scene.regions) {
      if (!region.label.empty() && outlines.size() < kMostBoxes)
        outlines.push_back(Outline::of(region));
    }
  }
  for (Outline& outline : wanted) {
    if (!std::ranges::contains(outlines, outline.id, &Outline::id))
      outlines.push_back(std::move(outline));
  }
  return picture_of(canvas, outlines);
}

std::vector<Outline> outline_of_region(const ImageScenes& image, std::optional<int64_t> id) {
  for (const Scene& scene : image) {
    const auto region = std::ranges::find(scene.regions, id, &Region::id);
    if (region != scene.regions.end()) return {Outline::of(*region)};
  }
  return {};
}

// Around one outline, or two.
Json cropped_view(Canvas canvas, std::span<const Outline> outlines) {
  const Box box = box_around(outlines.front().box, outlines.back().box);
  const double side = std::max(1.4 * std::max(box.w, box.h), canvas.whole().w / 12);
  canvas.narrow_to(box.grown((side - box.w) / 2, (side - box.h) / 2), kCropSide);
  return picture_of(canvas, outlines);
}

std::optional<Canvas> canvas_of(const Scene& scene, const std::string& pixels, bool for_crops) {
  try {
    return Canvas(scene, pixels, for_crops ? 2'000'000 : kSceneSide * kSceneSide);
  } catch (const Error&) {
    // A broken picture is itself a finding.
    return std::nullopt;
  }
}

}  // namespace

size_t Album::place_of(const View& view) {
  return places_.emplace(view, places_.size()).first->second;
}

size_t Album::thumbnail(int64_t image_id) { return place_of({image_id, kThumbnailSide, {}}); }

size_t Album::scene(int64_t image_id) { return place_of({image_id, kSceneSide, {}}); }

size_t Album::crop(int64_t image_id, int64_t region_id) {
  return place_of({image_id, kCropSide, region_id});
}

size_t Album::suggestion(int64_t image_id, std::optional<int64_t> region_id, const Box& box) {
  suggestions_.push_back(box);
  return place_of({image_id, kCropSide, region_id, suggestions_.size() - 1});
}

Json Album::develop(const ImageLoader& image_of, const ContentLoader& load, Job& job) const {
  std::vector<ImageScenes> images;
  std::vector<std::vector<View>> views;
  for (const auto& [view, place] : places_) {
    if (views.empty() || views.back().front().image_id != view.image_id) {
      ImageScenes image = image_of(view.image_id);
      if (image.empty()) continue;
      images.push_back(std::move(image));
      views.emplace_back();
    }
    views.back().push_back(view);
  }
  std::vector<Json> pictures(places_.size());
  job.begin("drawing the report", images.size());
  for_each_image(images, load, job, [&](size_t index, const ImageContent& content) {
    const ImageScenes& image = images[index];
    const bool has_crops = std::ranges::contains(views[index], kCropSide, &View::side);
    const std::optional<Canvas> canvas =
        canvas_of(image.front(), content.front().pixels, has_crops);
    if (!canvas) return;
    std::vector<Outline> cropped;
    // They are in order of side, so the crops come before the scene.
    for (const View& view : views[index]) {
      const size_t place = places_.at(view);
      if (view.side != kCropSide) {
        pictures[place] = whole_view(image, *canvas, view.side, cropped);
        continue;
      }
      std::vector<Outline> outlines = outline_of_region(image, view.region_id);
      if (view.suggestion)
        outlines.push_back({id_of_suggestion(place), "", suggestions_[*view.suggestion]});
      if (image.front().has_pixels && !outlines.empty())
        pictures[place] = cropped_view(*canvas, outlines);
      cropped.append_range(outlines);
    }
  });
  return pictures;
}

}  // namespace scene::report
