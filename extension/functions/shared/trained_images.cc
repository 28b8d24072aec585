#include "extension/functions/shared/trained_images.h"

namespace scene::sql {
namespace {

ContentIndex& index_in(std::any& kept) {
  if (!kept.has_value()) kept = ContentIndex();
  return std::any_cast<ContentIndex&>(kept);
}

}  // namespace

TrainedImages::TrainedImages(const TableCall& call, SceneWork& work)
    : work_(work),
      any_source_(call.connection.db, {}, {{"image_id", {}}}),
      index_(index_in(*call.between_scans)),
      id_of_name_(call.connection.db, "SELECT id FROM main.scene_image WHERE name = ?"),
      name_of_id_(call.connection.db, "SELECT name FROM main.scene_image WHERE id = ?") {}

std::vector<int64_t> TrainedImages::ids_of(const std::string& name) {
  const Identity identity = work_.model().gallery.identities.find(name);
  if (id_of_name_.start({name}).step()) {
    const int64_t id = id_of_name_.integer(0);
    if (has_content(any_source_, id, identity).value_or(true)) return {id};
  }
  const auto whole_database = [this]() -> Corpus& {
    return whole_ ? *whole_ : whole_.emplace(work_.connection().db, Selection());
  };
  return index_.find(whole_database, identity, work_.job());
}

const TrainedImages::Found& TrainedImages::find(const std::string& name) {
  if (const auto known = found_.find(name); known != found_.end()) return known->second;
  Found found{ids_of(name), name};
  if (!found.ids.empty() && name_of_id_.start({found.id()}).step())
    found.name = name_of_id_.text(0);
  return found_[name] = std::move(found);
}

}  // namespace scene::sql
