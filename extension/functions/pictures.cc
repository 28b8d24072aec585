#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/imaging/drawing.h"
#include "extension/corpus.h"
#include "extension/functions/functions.h"

namespace scene::sql {
namespace {

// The options that both functions take.
struct Look {
  explicit Look(Options& options)
      : size(options.count("size", 0, 1, limits::kDrawnSide)),
        as_png(options.choice("format", "png", {"png", "jpeg"}) == "png") {}

  Value encode(const Canvas& canvas) const {
    return Blob{as_png ? encode_png(canvas.rgb()) : encode_jpeg(canvas.rgb())};
  }

  int size;
  bool as_png;
};

Value crop(Connection& connection, const Arguments& arguments) {
  Options options(arguments.options(1));
  const Look look(options);
  const double margin = options.real("margin", 0, 0, 100);
  options.reject_unknown();
  if (std::holds_alternative<Null>(arguments[0])) return {};
  const int64_t id = arguments.integer(0, "the id of a region");
  Corpus corpus(connection.db, {}, {{"region_id", {id}}});
  if (corpus.image_ids().empty()) fail("no region has the id ", id);
  for (const Scene& scene : corpus.image(corpus.image_ids().front())) {
    const auto region = std::ranges::find(scene.regions, id, &Region::id);
    if (region == scene.regions.end() || !scene.has_pixels) continue;
    Canvas canvas(scene, corpus.pixels_of(scene.image_id), limits::kPixels);
    canvas.narrow_to(region->box.grown(margin * region->box.w, margin * region->box.h), look.size);
    return look.encode(canvas);
  }
  return {};
}

Value draw(Connection& connection, const Arguments& arguments) {
  Options options(arguments.options(1));
  const Look look(options);
  const Selection selection{.source = options.text("source")};
  options.reject_unknown();
  if (std::holds_alternative<Null>(arguments[0])) return {};
  const int64_t id = arguments.integer(0, "the id of an image");
  Corpus corpus(connection.db, selection, {{"image_id", {id}}});
  if (corpus.image_ids().empty()) fail("no image has the id ", id);
  const Image scenes = corpus.image(id);
  Canvas canvas(scenes.front(), corpus.pixels_of(id),
                look.size == 0 ? limits::kPixels : int64_t{look.size} * look.size);
  canvas.narrow_to(canvas.whole(), look.size);
  for (const Scene& scene : scenes) {
    for (const Region& region : scene.regions) canvas.draw(region);
  }
  return look.encode(canvas);
}

}  // namespace

ScalarFunction scene_crop() { return {"scene_crop", 1, 2, 0, crop}; }

ScalarFunction scene_draw() { return {"scene_draw", 1, 2, 0, draw}; }

}  // namespace scene::sql
