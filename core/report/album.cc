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

Json outline(const Region& region, const Box& shown) {
  const Box& box = region.box;
  const auto part = [](double length, double whole) {
    return std::round(1e4 * length / whole) / 1e4;
  };
  return {{"id", std::to_string(region.id)},
          {"label", region.label},
          {"box",
           {part(box.x - shown.x, shown.w), part(box.y - shown.y, shown.h), part(box.w, shown.w),
            part(box.h, shown.h)}}};
}

Json picture_of(const Canvas& canvas, Json boxes) {
  return {{"jpeg", base64(encode_jpeg(canvas.rgb()))}, {"boxes", std::move(boxes)}};
}

Json whole_view(const ImageScenes& image, Canvas canvas, int side,
                std::span<const int64_t> wanted) {
  canvas.narrow_to(canvas.whole(), side);
  Json boxes = Json::array();
  for (const Scene& scene : image) {
    for (const Region& region : scene.regions) {
      const bool is_context = !region.label.empty() && boxes.size() < kMostBoxes;
      if (side == kSceneSide && (is_context || std::ranges::contains(wanted, region.id)))
        boxes.push_back(outline(region, canvas.shown()));
    }
  }
  return picture_of(canvas, boxes);
}

Json cropped_view(const ImageScenes& image, Canvas canvas, int64_t region_id) {
  for (const Scene& scene : image) {
    const auto region = std::ranges::find(scene.regions, region_id, &Region::id);
    if (region == scene.regions.end() || !scene.has_pixels) continue;
    const Box& box = region->box;
    const double side = std::max(1.4 * std::max(box.w, box.h), canvas.whole().w / 12);
    canvas.narrow_to(box.grown((side - box.w) / 2, (side - box.h) / 2), kCropSide);
    return picture_of(canvas, Json::array({outline(*region, canvas.shown())}));
  }
  return nullptr;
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
    std::vector<int64_t> cropped;
    for (const View& view : views[index]) {
      if (view.region_id) cropped.push_back(*view.region_id);
    }
    const std::optional<Canvas> canvas =
        canvas_of(image.front(), content.front().pixels, !cropped.empty());
    if (!canvas) return;
    for (const View& view : views[index]) {
      pictures[places_.at(view)] = view.region_id ? cropped_view(image, *canvas, *view.region_id)
                                                  : whole_view(image, *canvas, view.side, cropped);
    }
  });
  return pictures;
}

}  // namespace scene::report
