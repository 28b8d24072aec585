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
    if (!stored.tagger->codebook.empty())
      stored.codebook = {stored.tagger, &stored.tagger->codebook};
  } else if (decode_as(blob, stored.codebook)) {
    require_intact(!stored.codebook->empty(), "it has no words");
  } else if (decode_as(blob, stored.backbone)) {
    require_intact(!stored.backbone->empty(), "it has no blocks");
  } else if (!decode_as(blob, stored.of_counts)) {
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

std::optional<backbone::Embedder> StoredModel::embedder() const {
  if (model && !model->regions.extractor.backbone.empty())
    return model->regions.extractor.backbone.embedder();
  if (tagger && !tagger->token_inputs.empty())
    return tagger->token_inputs.front().backbone.embedder();
  return std::nullopt;
}

std::vector<std::string> backbone_names(sqlite3* db) {
  const Statement snapshot = open_snapshot(db);
  Statement opening(db, "SELECT name, substr(data, 1, 64) FROM main.scene_model ORDER BY 1");
  std::vector<std::string> names;
  while (opening.step()) {
    if (is_model_of_kind(opening.bytes(1), backbone::Transformer::kKind))
      names.push_back(opening.text(0));
  }
  return names;
}

StoredModel load_model(Connection& connection, const std::string& name, unsigned kinds) {
  // In the order of the kinds' bits.
  constexpr std::array kWanted{"a vsim model", "a topic model of counts", "a tagger", "a codebook",
                               "a backbone"};
  constexpr std::array kNames{vsim::Model::kKind, "", tagging::Tagger::kKind,
                              words::Codebook::kKind, backbone::Transformer::kKind};
  StoredModel stored = find_model(connection, name);
  const std::array<bool, 5> is_set{!!stored.model, !!stored.of_counts, !!stored.tagger,
                                   !!stored.codebook, true};
  const auto bit = std::ranges::find(is_set, true) - is_set.begin();
  if (kinds == StoredModel::kWithWords && stored.tagger && !stored.codebook)
    fail("the tagger '", name, R"(' has no words; train it with {"classic":true})");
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
