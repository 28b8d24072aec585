#include "extension/functions/functions.h"
#include "extension/functions/shared/documents.h"
#include "extension/functions/shared/evaluation.h"

namespace scene::sql {
namespace {

std::unique_ptr<Scan> open(const TableCall& call) {
  const StoredModel stored = load_model(call.connection, call.arguments,
                                        StoredModel::kWithPresence | StoredModel::kCounts);
  if (stored.of_counts) return evaluate_documents(call, stored.of_counts);
  Options options(call.arguments.options(1));
  SceneWork work(call, options, stored.model && options.flag("use_labels", false),
                 StoredModel::kWithPresence);
  const std::vector<ImageScenes> images = work.corpus().all_images(work.job());
  Selection any_source = work.corpus().selection();
  const bool one_source = std::exchange(any_source.source, std::nullopt).has_value();
  const std::vector<ImageScenes> whole =
      one_source ? Corpus(call.connection.db, any_source).all_images(work.job())
                 : std::vector<ImageScenes>();
  const EvaluatedImages corpus{images, one_source ? whole : images};
  if (corpus.truths.size() != images.size())
    fail("the view in its options gives other images each time");
  std::vector<std::unique_ptr<Evaluation>> parts;
  if (stored.model) parts.push_back(evaluate_regions(work, corpus));
  parts.push_back(evaluate_presence(work, corpus));
  if (stored.model) parts.push_back(evaluate_detections(work, corpus));
  work.job().begin("scoring", images.size());
  for_each_image(images, work.corpus().loader(), work.job(),
                 [&](size_t image, const ImageContent& content) {
                   for (const auto& part : parts) part->score(image, content);
                 });
  Metrics metrics;
  for (const auto& part : parts) part->finish(metrics);
  if (metrics.overall.empty())
    fail("nothing to evaluate: no chosen region or image has a given label");
  metrics.overall.insert(metrics.overall.end(), metrics.by_label.begin(), metrics.by_label.end());
  return scan_of(std::move(metrics.overall));
}

}  // namespace

TableFunction scene_evaluate() {
  return {.name = "scene_evaluate",
          .columns = {"metric TEXT", "label TEXT", "value NUMERIC"},
          .arguments = {"model", "options"},
          .keys = {},
          .open = open};
}

}  // namespace scene::sql
