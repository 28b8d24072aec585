#include "core/evaluation/weaknesses.h"

#include "core/report/scenes.h"
#include "extension/functions/functions.h"
#include "extension/functions/shared/scene_scan.h"

namespace scene::sql {
namespace {

std::unique_ptr<Scan> open_weaknesses(const TableCall& call) {
  Options options(call.arguments.options(1));
  const bool has_model = !std::holds_alternative<Null>(call.arguments[0]);
  SceneWork work(call, options, has_model ? StoredModel::kVsim : 0);
  Selection any_source = work.corpus().selection();
  const std::string source = std::exchange(any_source.source, std::nullopt).value_or("detector");
  const std::vector<ImageScenes> images =
      StoredCorpus(call.connection.db, any_source).all_images(work.job());
  std::vector<DetectedImage> detected;
  std::vector<std::string> scenes;
  bool has_detections = false;
  for (const ImageScenes& image : images) {
    DetectedImage& own = detected.emplace_back(DetectedImage{true_regions(image), {}});
    for (const Scene& scene : image) {
      if (scene.source == source && scene.is_detections()) own.claims = scene.box_claims;
    }
    has_detections |= !own.claims.empty();
    scenes.push_back(has_model ? report::name_of_scene(work.model(), image.front()) : "");
    work.job().checkpoint();
  }
  if (!has_detections) fail("the chosen images have no detections of the source '", source, "'");
  std::vector<Values> rows;
  for (const auto& [aspect, name, ap, boxes] :
       evaluation::find_weaknesses(detected, scenes, work.job()))
    rows.push_back({aspect, name, ap, boxes});
  return scan_of(std::move(rows));
}

}  // namespace

TableFunction scene_weaknesses() {
  return {.name = "scene_weaknesses",
          .columns = {"aspect TEXT", "name TEXT", "ap REAL", "boxes INTEGER"},
          .arguments = {"model", "options"},
          .keys = {},
          .open = open_weaknesses};
}

}  // namespace scene::sql
