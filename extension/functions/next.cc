#include "core/features/coverage.h"
#include "extension/functions/functions.h"
#include "extension/functions/shared/sight.h"

namespace scene::sql {
namespace {

std::string reason_to_label(const PictureToLabel& picture) {
  if (picture.stands_for == 0)
    return "A picture that is labelled, or listed above, looks the same.";
  if (picture.stands_for == 1) return "Nothing that is labelled, or listed above, is much like it.";
  return concat("It stands for ", picture.stands_for,
                " unlabelled pictures better than any that is labelled or listed above.");
}

std::unique_ptr<Scan> open_next(const TableCall& call) {
  Options options(call.arguments.options(1));
  const int resolution = resolution_for(call, options);
  const int top_k = options.count("top_k", 200, 1, kMostPicturesCompared / 2);
  const uint64_t seed = options.seed();
  SceneWork work(call, options, StoredModel::kWithLooks);
  const Viewer viewer = viewer_for(call, work, resolution);
  StoredCorpus whole(call.connection.db, {});
  std::vector<Values> rows;
  for (const PictureToLabel& picture :
       choose_to_label(work.corpus(), whole, viewer, top_k, seed, work.job()))
    rows.push_back(
        {picture.image_id, picture.image, std::ssize(rows) + 1, reason_to_label(picture)});
  return scan_of(std::move(rows));
}

}  // namespace

TableFunction scene_next() {
  return {.name = "scene_next",
          .columns = {"image_id INTEGER", "image TEXT", "rank INTEGER", "reason TEXT"},
          .arguments = {"model", "options"},
          .keys = {},
          .open = open_next};
}

}  // namespace scene::sql
