#include "extension/functions/functions.h"
#include "extension/functions/shared/audit_run.h"
#include "extension/store/remedies.h"

namespace scene::sql {
namespace {

Value write_report(Connection& connection, const Arguments& arguments) {
  Options options(arguments.options(1));
  audit::Query query{.kinds = ~0ULL, .min_score = min_score(options)};
  const size_t top_k = options.count("top_k", 100, 0, kLargestTopK);
  SceneWork work({connection, arguments, {}}, options, true);
  if (!audit::why_too_small(work.model()).empty())
    query.kinds.reset(audit::kWrongLabel).reset(audit::kMissingLabel);
  report::Tally tally(work.model());
  const audit::Findings findings =
      run_audit(work, query, std::bind_front(&report::Tally::add, &tally));
  return report::write_page({.model_name = arguments.text(0, "the name of a model"),
                             .model = work.model(),
                             .tally = tally,
                             .findings = findings,
                             .shown_of_kind = top_k,
                             .remedy_for = remedy_for,
                             .image_of = std::bind_front(&Corpus::image, &work.corpus()),
                             .load = work.corpus().loader()},
                            work.job());
}

}  // namespace

ScalarFunction scene_report() { return {"scene_report", 1, 2, 0, write_report}; }

}  // namespace scene::sql
