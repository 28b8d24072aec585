#include "core/base/json.h"
#include "core/report/actions.h"
#include "core/report/examples.h"
#include "core/report/scenes.h"
#include "extension/functions/functions.h"
#include "extension/functions/shared/finding_rows.h"
#include "extension/functions/shared/scene_scan.h"
#include "extension/store/audit_records.h"

namespace scene::sql {
namespace {

std::vector<std::string> review_columns() {
  std::vector<std::string> columns = finding_columns();
  columns.insert(columns.end(), {"action TEXT", "remedy TEXT", "more_image_ids TEXT"});
  return columns;
}

// A row that is no finding.
Values review_row(const char* kind, Value image_id, Value region_id, const std::string& label) {
  static const size_t columns = review_columns().size();
  Values row{kind, std::move(image_id), Null(), std::move(region_id), label};
  row.resize(columns);
  return row;
}

std::unique_ptr<Scan> open_review(const TableCall& call) {
  Options options(call.arguments.options(1));
  const audit::Query query{.kinds = ~0ULL, .min_score = audit::min_score(options)};
  SceneWork work(call, options);
  AuditRecords records(call.connection.db);
  std::vector<Values> rows{
      review_row("run", {}, {}, call.arguments.text(0, "the name of a model"))};
  report::Examples examples;
  const auto observe = [&](const ImageScenes& image, const Judgement& judgement) {
    examples.add(image, judgement, work.scorer().image_labels());
    if (const std::string name = report::name_of_scene(work.model(), image.front()); !name.empty())
      rows.push_back(review_row("scene", image.front().image_id, {}, name));
  };
  for (const audit::Finding& finding :
       audit::run({work.corpus(), records, &work.scorer(), call.connection.kept<groups::Caches>(),
                   work.job(), observe},
                  query)) {
    Values& row = rows.emplace_back(row_of_finding(finding));
    row.push_back(
        text_or_null(report::kActionNames[std::to_underlying(report::action_for(finding))]));
    row.push_back(text_or_null(report::describe_action(finding)));
    row.emplace_back(Json(finding.more_image_ids).dump());
  }
  for (const auto& [label, best] : examples.all()) {
    for (const auto& example : best)
      rows.push_back(review_row("example", example.image_id, or_null(example.region_id), label));
  }
  return scan_of(std::move(rows));
}

}  // namespace

TableFunction scene_review() {
  return {.name = "scene_review",
          .columns = review_columns(),
          .arguments = {"model", "options"},
          .keys = {},
          .open = open_review};
}

}  // namespace scene::sql
