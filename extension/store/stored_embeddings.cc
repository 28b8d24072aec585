#include "extension/store/stored_embeddings.h"

#include "core/base/hash.h"

namespace scene::sql {
namespace {

constexpr const char* kOfKey =
    " FROM main.scene_embedding WHERE picture = ? AND backbone = ? AND resolution = ?";

}  // namespace

StoredEmbeddings::StoredEmbeddings(sqlite3* db, const backbone::Embedder& embedder)
    : backbone_(hex_of(embedder.network.identity)),
      resolution_(embedder.resolution),
      exists_(db, concat("SELECT 1", kOfKey)),
      data_(db, concat("SELECT data", kOfKey)) {}

bool StoredEmbeddings::has(uint64_t picture) { return exists_.start(key_of(picture)).step(); }

std::string StoredEmbeddings::bytes(uint64_t picture) {
  return data_.start(key_of(picture)).step() ? std::string(data_.bytes(0)) : "";
}

Values StoredEmbeddings::key_of(uint64_t picture) const {
  return {hex_of(picture), backbone_, resolution_};
}

}  // namespace scene::sql
