#include "core/base/hash.h"
#include "core/models/tagger/tagger.h"
#include "extension/functions/functions.h"
#include "extension/functions/shared/kin.h"

namespace scene::sql {
namespace {

Value fold_in(const StoredModel& stored, const Scene& scene, std::optional<uint64_t> picture) {
  const FoldMap* folds = stored.model    ? &stored.model->regions.folds
                         : stored.tagger ? &stored.tagger->folds
                                         : nullptr;
  if (folds == nullptr) return {};
  const uint64_t name = hash_of(scene.image);
  const int64_t fold = folds->fold_of({name, picture.value_or(name), marks_of(scene)});
  return fold < folds->folds ? Value(fold) : Value();
}

std::unique_ptr<Scan> open_groups(const TableCall& call) {
  Options options(call.arguments.options(1));
  const bool has_model = !std::holds_alternative<Null>(call.arguments[0]);
  SceneWork work(call, options, has_model ? StoredModel::kWithLooks : 0);
  const auto kin = kin_of_images(work);
  std::vector<Values> rows;
  for (const int64_t id : work.corpus().image_ids()) {
    const Scene scene = work.corpus().image(id).front();
    const Kin own = kin.contains(id) ? kin.at(id) : Kin{id};
    rows.push_back({id, scene.image, own.group_id, own.copy_of,
                    fold_in(work.stored(), scene, work.corpus().picture_digest(id))});
    work.job().checkpoint();
  }
  return scan_of(std::move(rows));
}

}  // namespace

TableFunction scene_groups() {
  return {.name = "scene_groups",
          .columns = {"image_id INTEGER", "image TEXT", "group_id INTEGER", "copy_of INTEGER",
                      "fold INTEGER"},
          .arguments = {"model", "options"},
          .keys = {},
          .open = open_groups};
}

}  // namespace scene::sql
