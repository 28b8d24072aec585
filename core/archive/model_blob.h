// The envelope of every stored model:
//   0   8  "SCENEMDL"
//   8   4  format version
//   12  16 XXH3-128 of all that follows it; scene_model.digest is these bytes
//   28  8  length of the whole BLOB
//   36     the kind and the layout, each as a text; then the values, as layout.h describes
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
// Verifies the envelope, and returns the layout and the values. Those of an earlier format are
// converted, and held by `converted`.
std::string_view open_model(std::string_view blob, const std::string& kind, std::string& converted);

template <class Model>
std::string encode_model(const Model& model) {
  ArchiveWriter writer = begin_model(Model::kKind);
  writer.write(layout_of<Model>());
  writer.write(model);
  return seal_model(std::move(writer.bytes));
}

template <class Model>
Model decode_model(std::string_view blob) {
  std::string converted;
  return ArchiveReader::decode<Model>(open_model(blob, Model::kKind, converted));
}

}  // namespace scene
