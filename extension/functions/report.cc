#include "core/report/report.h"
#include "extension/functions/functions.h"
#include "extension/functions/shared/scene_scan.h"
#include "extension/store/audit_records.h"
#include "extension/store/remedies.h"

namespace scene::sql {
namespace {

Value write_report(Connection& connection, const Arguments& arguments) {
  Options options(arguments.options(1));
  const audit::Query query{.kinds = ~0ULL, .min_score = audit::min_score(options)};
  const size_t top_k = options.count("top_k", 100, 0, kLargestTopK);
  SceneWork work({connection, arguments, {}}, options);
  report::Tally tally(work.model());
  AuditRecords records(connection.db);
  Remedies remedies(connection.db);
  const audit::Findings findings =
      audit::run({work.corpus(), records, &work.scorer(), connection.kept<groups::Caches>(),
                  work.job(), std::bind_front(&report::Tally::add, &tally)},
                 query);
  const std::string refusal = audit::refusal(work.scorer(), query);
  return report::write_page(
      {.model_name = arguments.text(0, "the name of a model"),
       .model = work.model(),
       .tally = tally,
       .findings = findings,
       .notice = refusal.empty() ? work.model().why_boxes_go_unchecked() : refusal,
       .shown_of_kind = top_k,
       .script = remedies,
       .image_of = std::bind_front(&StoredCorpus::image, &work.corpus()),
       .load = work.corpus().loader()},
      work.job());
}

}  // namespace

ScalarFunction scene_report() { return {"scene_report", 1, 2, 0, write_report}; }

}  // namespace scene::sql
