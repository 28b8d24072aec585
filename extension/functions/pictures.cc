#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/limits.h"
#include "core/report/drawing.h"
#include "extension/functions/functions.h"
#include "extension/store/corpus.h"
#include "extension/store/schema.h"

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

Value crop(const std::shared_ptr<Cache<Canvas>>& decoded, Connection& connection,
           const Arguments& arguments) {
  Options options(arguments.options(1));
  const Look look(options);
  const double margin = options.real("margin", 0, 0, 100);
  options.reject_unknown();
  if (std::holds_alternative<Null>(arguments[0])) return {};
  const int64_t id = arguments.integer(0, "the id of a region");
  const Statement snapshot = open_snapshot(connection.db);
  Statement found(connection.db,
                  "SELECT x, y, w, h, width, height, data FROM main.scene_region AS r "
                  "JOIN main.scene_image AS i ON i.id = r.image_id "
                  "LEFT JOIN main.scene_pixels AS p ON p.image_id = i.id WHERE r.id = ?");
  if (!found.start({id}).step()) fail("no region has the id ", id);
  const Box box{found.real(0), found.real(1), found.real(2), found.real(3)};
  const Scene scene{.image = {}, .width = found.real(4), .height = found.real(5)};
  const std::string_view pixels = found.bytes(6);
  if (pixels.empty()) return {};
  const uint64_t key = hash_of(pixels, scene.width, scene.height);
  std::shared_ptr<const Canvas> whole = decoded->find(key);
  if (!whole) {
    const Canvas fresh(scene, pixels, limits::kPixels);
    whole = decoded->add(key, fresh, sizeof(Canvas) + 3 * fresh.rgb().total());
  }
  Canvas canvas = *whole;
  canvas.narrow_to(box.grown(margin * box.w, margin * box.h), look.size);
  return look.encode(canvas);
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
  const ImageScenes scenes = corpus.image(id);
  Canvas canvas(scenes.front(), corpus.pixels_of(id),
                look.size == 0 ? limits::kPixels : int64_t{look.size} * look.size);
  canvas.narrow_to(canvas.whole(), look.size);
  for (const Scene& scene : scenes) {
    for (const Region& region : scene.regions) canvas.draw(region);
  }
  return look.encode(canvas);
}

}  // namespace

ScalarFunction scene_crop() {
  // An image's regions tend to be cropped one after another.
  const auto decoded = std::make_shared<Cache<Canvas>>(size_t{16} << 20);
  return {"scene_crop", 1, 2, 0, std::bind_front(crop, decoded)};
}

ScalarFunction scene_draw() { return {"scene_draw", 1, 2, 0, draw}; }

}  // namespace scene::sql
