#include "extension/store/stored_pictures.h"

#include "core/base/hash.h"
#include "core/formats/links.h"

namespace scene::sql {

StoredPictures::StoredPictures(sqlite3* db, int64_t schema_version)
    : db_(db),
      table_(schema_version == 1 ? "main.scene_pixels" : "main.scene_picture"),
      stored_(db, "SELECT data FROM main.scene_pixels WHERE image_id = ?"),
      described_(
          db,
          schema_version == 1
              ? "SELECT NULL, NULL, NULL WHERE ? IS NULL"
              : "SELECT digest, path, relative_path FROM main.scene_picture WHERE image_id = ?") {}

std::string StoredPictures::bytes(int64_t image_id) {
  if (stored_.start({image_id}).step()) return std::string(stored_.bytes(0));
  return described_.start({image_id}).step() && !described_.is_null(1) ? linked_bytes() : "";
}

std::string StoredPictures::linked_bytes() {
  if (!allowed_folder_) {
    Statement folder(db_, "SELECT scene_picture_folder()");
    folder.step();
    allowed_folder_ = folder.text(0);
  }
  return formats::read_link({.digest = number_of_hex(described_.text(0)),
                             .path = described_.text(1),
                             .relative_path = described_.text(2)},
                            folder_of_database(db_), *allowed_folder_);
}

std::optional<uint64_t> StoredPictures::digest(int64_t image_id) {
  if (described_.start({image_id}).step() && !described_.is_null(0))
    return number_of_hex(described_.text(0));
  if (!stored_.start({image_id}).step()) return std::nullopt;
  return hash_of(stored_.bytes(0));
}

std::filesystem::path folder_of_database(sqlite3* db) {
  const char* file = sqlite3_db_filename(db, "main");
  return std::filesystem::path(file == nullptr ? "" : file).parent_path();
}

}  // namespace scene::sql
