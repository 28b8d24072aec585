#include "extension/functions/functions.h"
#include "extension/functions/shared/look.h"
#include "extension/store/stored_corpus.h"

namespace scene::sql {
namespace {

Value draw(Connection& connection, const Arguments& arguments) {
  Options options(arguments.options(1));
  const Look look(options);
  const Selection selection{.source = options.text("source")};
  options.reject_unknown();
  if (std::holds_alternative<Null>(arguments[0])) return {};
  const int64_t id = arguments.integer(0, "the id of an image");
  StoredCorpus corpus(connection.db, selection, {{"image_id", Key{.values = {id}}}});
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

ScalarFunction scene_draw() { return {"scene_draw", 1, 2, 0, draw}; }

}  // namespace scene::sql
