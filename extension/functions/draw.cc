#include "extension/functions/functions.h"
#include "extension/functions/shared/look.h"
#include "extension/store/stored_corpus.h"

namespace scene::sql {
namespace {

// How much of the whole picture must be decoded to show the window at this size.
int64_t enough_pixels(const Scene& scene, const Box& window, int size) {
  const double shown = std::max(std::min(window.w, scene.width), std::min(window.h, scene.height));
  if (size == 0) return limits::kPixels;
  if (shown <= 0) return int64_t{size} * size;
  const double scale = size / shown;
  return static_cast<int64_t>(
      std::min<double>(limits::kPixels, scene.width * scene.height * scale * scale));
}

Value draw(Connection& connection, const Arguments& arguments) {
  Options options(arguments.options(1));
  const Look look(options);
  const Selection selection{.source = options.text("source")};
  const bool with_boxes = options.flag("boxes", true);
  constexpr double kFar = limits::kCoordinate;
  const Box window{options.real("x", 0, 0, kFar), options.real("y", 0, 0, kFar),
                   options.real("w", kFar, 0, kFar), options.real("h", kFar, 0, kFar)};
  options.reject_unknown();
  if (std::holds_alternative<Null>(arguments[0])) return {};
  const int64_t id = arguments.integer(0, "the id of an image");
  StoredCorpus corpus(connection.db, selection, {{"image_id", Key{.values = {id}}}});
  if (corpus.image_ids().empty()) fail("no image has the id ", id);
  const ImageScenes scenes = corpus.image(id);
  Canvas canvas(scenes.front(), corpus.pixels_of(id),
                enough_pixels(scenes.front(), window, look.size));
  canvas.narrow_to(window, look.size);
  for (const Scene& scene : scenes) {
    for (const Region& region : scene.regions) {
      if (with_boxes) canvas.draw(region);
    }
  }
  return look.encode(canvas);
}

}  // namespace

ScalarFunction scene_draw() { return {"scene_draw", 1, 2, 0, draw}; }

}  // namespace scene::sql
