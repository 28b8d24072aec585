#pragma once

#include "core/features/backbone/backbone.h"
#include "extension/binding/statement.h"

namespace scene::sql {

// The rows of scene_embedding for one backbone at one resolution. Pictures go by their digests.
class StoredEmbeddings {
 public:
  StoredEmbeddings(sqlite3* db, const backbone::Embedder& embedder);

  bool has(uint64_t picture);
  // Or nothing.
  std::string bytes(uint64_t picture);
  // The columns before the data.
  Values key_of(uint64_t picture) const;

 private:
  std::string backbone_;
  int64_t resolution_;
  Statement exists_;
  Statement data_;
};

}  // namespace scene::sql
