#include "extension/documents.h"
#include "extension/evaluation/evaluation.h"
#include "extension/functions/functions.h"

namespace scene::sql {
namespace {

std::unique_ptr<Scan> open(const TableCall& call) {
  if (auto model = load_model(call.connection, call.arguments).of_counts)
    return evaluate_documents(call, std::move(model));
  Options options(call.arguments.options(1));
  SceneWork work(call, options, options.flag("use_labels", false));
  const std::vector<Image> images = work.corpus().all_images(work.job());
  Selection any_source = work.corpus().selection();
  const bool one_source = std::exchange(any_source.source, std::nullopt).has_value();
  const std::vector<Image> whole =
      one_source ? Corpus(call.connection.db, any_source).all_images(work.job())
                 : std::vector<Image>();
  const EvaluatedImages corpus{images, one_source ? whole : images};
  if (corpus.truths.size() != images.size())
    fail("the view in its options gives other images each time");
  const std::array parts{evaluate_regions(work, corpus), evaluate_presence(work, corpus),
                         evaluate_detections(work, corpus)};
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
