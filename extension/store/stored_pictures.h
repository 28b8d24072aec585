#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "extension/binding/statement.h"

namespace scene::sql {

// The pictures of the images, stored or linked, in either schema.
class StoredPictures {
 public:
  StoredPictures(sqlite3* db, int64_t schema_version);

  // The table that has a row, by image_id, for each image with a picture.
  const char* table() const { return table_; }

  // The encoded picture, or nothing. Fails, with its path, if a linked file is not what was
  // imported.
  std::string bytes(int64_t image_id);
  // hash_of() those bytes.
  std::optional<uint64_t> digest(int64_t image_id);

 private:
  std::string linked_bytes();

  sqlite3* db_;
  const char* table_;
  Statement stored_;
  Statement described_;
  // Where the host allows linked files. It is asked at the first of them.
  std::optional<std::string> allowed_folder_;
};

// Empty if the database has no file.
std::filesystem::path folder_of_database(sqlite3* db);

}  // namespace scene::sql
