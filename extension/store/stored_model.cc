#include "extension/store/stored_model.h"

#include "core/archive/model_blob.h"
#include "core/base/hash.h"
#include "core/models/tagger/tagger.h"
#include "extension/store/schema.h"

namespace scene::sql {
namespace {

struct ModelCache : Cache<StoredModel> {
  ModelCache() : Cache(size_t{256} << 20) {}
};

template <class Model>
bool decode_as(std::string_view blob, std::shared_ptr<const Model>& model) {
  if (is_model_of_kind(blob, Model::kKind))
    model = std::make_shared<const Model>(decode_model<Model>(blob));
  return model != nullptr;
}

StoredModel decode(std::string_view blob, uint64_t key) {
  StoredModel stored{.key = key};
  if (decode_as(blob, stored.tagger)) {
    stored.codebook = {stored.tagger, &stored.tagger->codebook};
  } else if (!decode_as(blob, stored.of_counts) && !decode_as(blob, stored.codebook)) {
    stored.model = std::make_shared<const vsim::Model>(decode_model<vsim::Model>(blob));
  }
  return stored;
}

StoredModel find_model(Connection& connection, const std::string& name) {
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
  if (const auto cached = connection.kept<ModelCache>().find(key)) return *cached;
  Statement data(connection.db, "SELECT data FROM main.scene_model WHERE name = ?");
  data.start({name}).step();
  try {
    const std::string_view blob = data.bytes(0);
    return *connection.kept<ModelCache>().add(key, decode(blob, key), blob.size());
  } catch (const Error& error) {
    fail("model '", name, "': ", error.what());
  }
}

}  // namespace

StoredModel load_model(Connection& connection, const std::string& name, unsigned kinds) {
  // In the order of the kinds' bits.
  constexpr std::array kWanted{"a vsim model", "a topic model of counts", "a tagger", "a codebook"};
  constexpr std::array kNames{vsim::Model::kKind, "", tagging::Tagger::kKind,
                              words::Codebook::kKind};
  StoredModel stored = find_model(connection, name);
  const std::array<bool, 4> is_set{!!stored.model, !!stored.of_counts, !!stored.tagger, true};
  const auto bit = std::ranges::find(is_set, true) - is_set.begin();
  if ((kinds >> bit & 1U) != 0) return stored;
  std::vector<const char*> wanted;
  for (size_t kind = 0; kind < kWanted.size(); ++kind) {
    if ((kinds >> kind & 1U) != 0) wanted.push_back(kWanted[kind]);
  }
  fail("it needs ", joined(wanted, " or "), ", and '", name, "' is of the kind ",
       stored.of_counts ? counts::kKindNames[stored.of_counts->settings.kind] : kNames[bit]);
}

StoredModel load_model(Connection& connection, const Arguments& arguments, unsigned kinds) {
  return load_model(connection, arguments.text(0, "the name of a model in scene_model"), kinds);
}

}  // namespace scene::sql
