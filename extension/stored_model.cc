#include "extension/stored_model.h"

#include "core/base/hash.h"
#include "core/base/model_blob.h"
#include "extension/schema.h"

namespace scene::sql {

StoredModel load_model(Connection& connection, const Arguments& arguments) {
  const std::string& name = arguments.text(0, "the name of a model in scene_model");
  const Statement snapshot = open_snapshot(connection.db);
  Statement header(connection.db,
                   "SELECT digest, length(data) FROM main.scene_model WHERE name = ?");
  if (!header.start({name}).step()) {
    Statement names(
        connection.db,
        "SELECT group_concat(name, ', ') FROM (SELECT name FROM main.scene_model LIMIT 20)");
    names.step();
    fail("no model is named '", name, "'; scene_model has ",
         names.is_null(0) ? "none" : names.text(0));
  }
  const uint64_t key = hash_of(header.bytes(0), header.integer(1));
  if (auto cached = connection.models.find(key)) return {std::move(cached), nullptr, key};
  if (auto cached = connection.count_models.find(key)) return {nullptr, std::move(cached), key};
  Statement data(connection.db, "SELECT data FROM main.scene_model WHERE name = ?");
  data.start({name}).step();
  try {
    const std::string_view blob = data.bytes(0);
    if (is_model_of_kind(blob, counts::Model::kKind))
      return {nullptr,
              connection.count_models.add(key, decode_model<counts::Model>(blob), blob.size()),
              key};
    return {connection.models.add(key, decode_model<vsim::Model>(blob), blob.size()), nullptr, key};
  } catch (const Error& error) {
    fail("model '", name, "': ", error.what());
  }
}

StoredModel load_vsim(Connection& connection, const Arguments& arguments) {
  StoredModel stored = load_model(connection, arguments);
  if (stored.of_counts) {
    fail("it needs a vsim model, and '", std::get<std::string>(arguments[0]), "' is of the kind ",
         counts::kKindNames[stored.of_counts->settings.kind]);
  }
  return stored;
}

}  // namespace scene::sql
