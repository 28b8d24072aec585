// The envelope of every stored model:
//   0   8  "SCENEMDL"
//   8   4  format version
//   12  16 XXH3-128 of all that follows it; scene_model.digest is these bytes
//   28  8  length of the whole BLOB
//   36     the kind as a string, then the model, as archive.h describes
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/archive/archive.h"

namespace scene {

// A writer that holds the envelope so far. seal_model() completes it.
ArchiveWriter begin_model(const std::string& kind);
std::string seal_model(std::string bytes);
// Only by what the envelope says.
bool is_model_of_kind(std::string_view blob, const std::string& kind);
// Verifies the envelope, and returns a reader that stands at the model.
ArchiveReader open_model(std::string_view blob, const std::string& kind);

template <class Model>
std::string encode_model(const Model& model) {
  ArchiveWriter writer = begin_model(Model::kKind);
  writer.write(model);
  return seal_model(std::move(writer.bytes));
}

template <class Model>
Model decode_model(std::string_view blob) {
  ArchiveReader reader = open_model(blob, Model::kKind);
  auto model = reader.next<Model>();
  require_intact(reader.finished(), "bytes follow its end");
  return model;
}

}  // namespace scene
