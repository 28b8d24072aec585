#include "core/base/cache.h"
#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/limits.h"
#include "core/report/drawing.h"
#include "extension/functions/functions.h"
#include "extension/functions/shared/look.h"
#include "extension/store/schema.h"
#include "extension/store/stored_pictures.h"

namespace scene::sql {
namespace {

// An image's regions tend to be cropped one after another.
struct CanvasCache : Cache<Canvas> {
  CanvasCache() : Cache(size_t{16} << 20) {}
};

Value crop(Connection& connection, const Arguments& arguments) {
  Options options(arguments.options(1));
  const Look look(options);
  const double margin = options.real("margin", 0, 0, 100);
  options.reject_unknown();
  if (std::holds_alternative<Null>(arguments[0])) return {};
  const int64_t id = arguments.integer(0, "the id of a region");
  const Statement snapshot = open_snapshot(connection.db);
  Statement found(connection.db,
                  "SELECT x, y, w, h, width, height, i.id FROM main.scene_region AS r "
                  "JOIN main.scene_image AS i ON i.id = r.image_id WHERE r.id = ?");
  if (!found.start({id}).step()) fail("no region has the id ", id);
  const Box box{found.real(0), found.real(1), found.real(2), found.real(3)};
  const Scene scene{.image = {}, .width = found.real(4), .height = found.real(5)};
  const std::string pixels =
      StoredPictures(connection.db, snapshot.integer(0)).bytes(found.integer(6));
  if (pixels.empty()) return {};
  const uint64_t key = hash_of(pixels, scene.width, scene.height);
  auto& decoded = connection.kept<CanvasCache>();
  std::shared_ptr<const Canvas> whole = decoded.find(key);
  if (!whole) {
    const Canvas fresh(scene, pixels, limits::kPixels);
    whole = decoded.add(key, fresh, sizeof(Canvas) + 3 * fresh.rgb().total());
  }
  Canvas canvas = *whole;
  canvas.narrow_to(box.grown(margin * box.w, margin * box.h), look.size);
  return look.encode(canvas);
}

}  // namespace

ScalarFunction scene_crop() { return {"scene_crop", 1, 2, 0, crop}; }

}  // namespace scene::sql
