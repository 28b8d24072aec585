#include "extension/store/known_corpus.h"

#include "extension/store/schema.h"
#include "extension/store/stored_pictures.h"

namespace scene::sql {

formats::KnownCorpus known_corpus(sqlite3* db) {
  formats::KnownCorpus corpus;
  if (!has_schema(db)) return corpus;
  Statement image(db,
                  "SELECT id, name, split, iif(json_valid(attributes), attributes ->> 'id', NULL), "
                  "width, height FROM main.scene_image ORDER BY id");
  Statement box(db,
                "SELECT label, x, y, w, h FROM main.scene_objects "
                "WHERE image_id = ? AND region_id NOT NULL AND label NOT NULL AND score IS NULL");
  StoredPictures pictures(db, schema_version(db));
  while (image.step()) {
    corpus.images.push_back({image.text(1), image.text(2), image.text(3), image.real(4),
                             image.real(5), pictures.digest(image.integer(0)).value_or(0)});
    for (box.start({image.integer(0)}); box.step();) {
      corpus.images.back().boxes.emplace_back(
          box.text(0), Box{box.real(1), box.real(2), box.real(3), box.real(4)});
    }
  }
  for (Statement label(db, "SELECT name, number FROM main.scene_label"); label.step();)
    corpus.labels.push_back({label.text(0), label.optional_integer(1)});
  return corpus;
}

}  // namespace scene::sql
