#include "core/archive/model_blob.h"
#include "core/features/backbone/dinov2.h"
#include "core/formats/files.h"
#include "extension/binding/watched_job.h"
#include "extension/functions/functions.h"

namespace scene::sql {
namespace {

Value read_backbone(Connection& connection, const Arguments& arguments) {
  const std::filesystem::path folder = arguments.text(0, "the path of a model's folder");
  if (std::error_code ignored; !is_directory(folder, ignored)) {
    fail(formats::in_quotes(folder),
         " is not a folder; it needs one with config.json and model.safetensors");
  }
  const auto read = [&](const std::string& name, bool is_optional) {
    return is_optional && !exists(folder / name)
               ? ""
               : formats::read_bytes(folder / name, limits::kBackboneFileBytes);
  };
  WatchedJob job(connection.db, 1);
  return Blob{encode_model(backbone::read_dinov2(read, job))};
}

}  // namespace

ScalarFunction scene_backbone() {
  return {"scene_backbone", 1, 1, SQLITE_DIRECTONLY, read_backbone};
}

}  // namespace scene::sql
