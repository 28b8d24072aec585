#include "extension/functions/functions.h"
#include "extension/functions/shared/scene_scan.h"
#include "extension/store/audit_records.h"

namespace scene::sql {
namespace {

class FindingScan : public Scan {
 public:
  explicit FindingScan(audit::Findings findings) : findings_(std::move(findings)) {}

  bool produce(std::vector<Values>& rows) override {
    if (next_ == findings_.size()) return false;
    const audit::Finding& finding = findings_[next_++];
    rows.push_back({audit::kKindNames[finding.kind], or_null(finding.image_id),
                    text_or_null(finding.image), or_null(finding.region_id),
                    text_or_null(finding.label), text_or_null(finding.suggestion), finding.score,
                    finding.reason, or_null(finding.other_image_id),
                    or_null(finding.other_region_id)});
    return true;
  }

 private:
  audit::Findings findings_;
  size_t next_ = 0;
};

audit::Query audit_query(Options& options) {
  using audit::kKindNames;
  audit::Query query{.kinds = {}, .min_score = audit::min_score(options)};
  for (const std::string& name : options.choices("kinds", {kKindNames.begin(), kKindNames.end()})) {
    query.kinds.set(std::ranges::find(kKindNames, name) - kKindNames.begin());
  }
  return query;
}

// Leaves out the kinds that the query's conditions rule out.
void narrow(const Keys& keys, audit::Query& query) {
  for (size_t kind = 0; kind < audit::kKinds; ++kind) {
    const auto is_kind = [&](const Value& value) {
      const auto* text = std::get_if<std::string>(&value);
      return text != nullptr && *text == audit::kKindNames[kind];
    };
    for (const auto& [key, values] : keys) {
      const bool possible = key == "kind"        ? std::ranges::any_of(values, is_kind)
                            : key == "region_id" ? kind <= audit::kDuplicateBox
                                                 : kind != audit::kLabelAlias;
      if (!possible) query.kinds.reset(kind);
    }
  }
}

std::unique_ptr<Scan> open(const TableCall& call) {
  Options options(call.arguments.options(1));
  audit::Query query = audit_query(options);
  narrow(call.keys, query);
  TableCall of_images = call;
  of_images.keys.erase("kind");
  SceneWork work(of_images, options);
  AuditRecords records(call.connection.db);
  auto [findings, refusal] = audit::run({work.corpus(), records, work.scorer(),
                                         call.connection.kept<audit::SummaryCache>(), work.job()},
                                        query);
  if (!refusal.empty()) {
    fail(refusal, "; for the other findings, add WHERE kind IN ('",
         joined(std::span(audit::kKindNames).subspan(audit::kOddBox), "', '"), "')");
  }
  return std::make_unique<FindingScan>(std::move(findings));
}

}  // namespace

TableFunction scene_audit() {
  return {.name = "scene_audit",
          .columns = {"kind TEXT", "image_id INTEGER", "image TEXT", "region_id INTEGER",
                      "label TEXT", "suggestion TEXT", "score REAL", "reason TEXT",
                      "other_image_id INTEGER", "other_region_id INTEGER"},
          .arguments = {"model", "options"},
          .keys = {"kind", "image_id", "image", "region_id"},
          .open = open};
}

}  // namespace scene::sql
