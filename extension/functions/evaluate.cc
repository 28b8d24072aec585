#include "core/evaluation/evaluation.h"
#include "extension/functions/functions.h"
#include "extension/functions/shared/documents.h"
#include "extension/functions/shared/scene_scan.h"
#include "extension/store/audit_records.h"

namespace scene::sql {
namespace {

std::unique_ptr<Scan> open_evaluate(const TableCall& call) {
  const StoredModel stored = load_model(call.connection, call.arguments,
                                        StoredModel::kWithPresence | StoredModel::kCounts);
  if (stored.of_counts) return evaluate_documents(call, stored.of_counts);
  Options options(call.arguments.options(1));
  const bool use_labels = stored.model && options.flag("use_labels", false);
  SceneWork work(call, options, StoredModel::kWithPresence);
  const std::vector<ImageScenes> images = work.corpus().all_images(work.job());
  Selection any_source = work.corpus().selection();
  const bool one_source = std::exchange(any_source.source, std::nullopt).has_value();
  const std::vector<ImageScenes> whole =
      one_source ? StoredCorpus(call.connection.db, any_source).all_images(work.job())
                 : std::vector<ImageScenes>();
  const std::vector<ImageScenes>& truths = one_source ? whole : images;
  if (truths.size() != images.size()) fail("the view in its options gives other images each time");
  const evaluation::Subject subject{images,
                                    truths,
                                    work.presence_scorer(),
                                    stored.model ? &work.scorer() : nullptr,
                                    use_labels,
                                    work.job(),
                                    [&] { return AuditRecords(call.connection.db).label_uses(); }};
  std::vector<Values> rows;
  for (const auto& [name, label, value] : evaluation::evaluate(subject, work.corpus().loader()))
    rows.push_back({name, text_or_null(label), value ? whole_or_real(*value) : Value()});
  return scan_of(std::move(rows));
}

}  // namespace

TableFunction scene_evaluate() {
  return {.name = "scene_evaluate",
          .columns = {"metric TEXT", "label TEXT", "value NUMERIC"},
          .arguments = {"model", "options"},
          .keys = {},
          .open = open_evaluate};
}

}  // namespace scene::sql
