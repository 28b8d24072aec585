#include "extension/functions/functions.h"
#include "extension/functions/shared/sight.h"

namespace scene::sql {
namespace {

std::unique_ptr<Scan> open_search(const TableCall& call) {
  Options options(call.arguments.options(2));
  const int resolution = resolution_for(call, options);
  const auto* picture = std::get_if<Blob>(&call.arguments[1]);
  if (picture == nullptr) fail("its second argument must be the bytes of a picture, as a BLOB");
  const int top_k = options.count("top_k", 10, 0, kLargestTopK);
  const Lookup lookup{options.choice("level", kImageLevel, kLevelNames),
                      static_cast<size_t>(top_k == 0 ? kLargestTopK : top_k)};
  SceneWork work(call, options, StoredModel::kWithLooks);
  const Viewer viewer = viewer_for(call, work, resolution);
  std::vector<Values> rows;
  for (const auto& [similarity, image_id, region_id] :
       search(work.corpus(), viewer, picture->bytes, lookup,
              call.connection.kept<PictureLooksCache>(), work.job())) {
    rows.push_back({std::ssize(rows) + 1, image_id, work.corpus().image(image_id).front().image,
                    or_null(region_id), similarity});
  }
  return scan_of(std::move(rows));
}

}  // namespace

TableFunction scene_search() {
  return {.name = "scene_search",
          .columns = {"rank INTEGER", "image_id INTEGER", "image TEXT", "region_id INTEGER",
                      "similarity REAL"},
          .arguments = {"model", "picture", "options"},
          .keys = {},
          .open = open_search};
}

}  // namespace scene::sql
