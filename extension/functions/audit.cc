#include "extension/functions/functions.h"
#include "extension/functions/shared/finding_rows.h"
#include "extension/functions/shared/scene_scan.h"
#include "extension/store/audit_records.h"

namespace scene::sql {
namespace {

class FindingScan : public Scan {
 public:
  explicit FindingScan(audit::Findings findings) : findings_(std::move(findings)) {}

  bool produce(std::vector<Values>& rows) override {
    if (next_ == findings_.size()) return false;
    rows.push_back(row_of_finding(findings_[next_++]));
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

std::bitset<audit::kKinds> kinds_matching(const Key& key) {
  std::bitset<audit::kKinds> kinds;
  for (const Value& value : key.values) {
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr) continue;
    const size_t kind = std::ranges::find(audit::kKindNames, *text) - audit::kKindNames.begin();
    if (kind < audit::kKinds) {
      kinds.set(kind);
    } else if (!key.matches_text_exactly()) {
      // It may be another spelling of any of them.
      kinds.set();
    }
  }
  return kinds;
}

// Leaves out the kinds that the query's conditions rule out.
void narrow(const Keys& keys, audit::Query& query) {
  for (const auto& [column, key] : keys) {
    if (column == "kind") {
      query.kinds &= kinds_matching(key);
      continue;
    }
    const size_t first_without = column == "region_id" ? audit::kBadPicture : audit::kLabelAlias;
    for (size_t kind = first_without; kind < audit::kKinds; ++kind) query.kinds.reset(kind);
  }
}

std::unique_ptr<Scan> open_audit(const TableCall& call) {
  Options options(call.arguments.options(1));
  audit::Query query = audit_query(options);
  narrow(call.keys, query);
  TableCall of_images = call;
  of_images.keys.erase("kind");
  const bool has_model = !std::holds_alternative<Null>(call.arguments[0]);
  const bool needs_model = (query.kinds & ~audit::kOfPictures).any();
  SceneWork work(of_images, options, has_model || needs_model ? StoredModel::kVsim : 0);
  Predictor* const model = has_model ? &work.scorer() : nullptr;
  if (const std::string refusal = has_model ? audit::refusal(*model, query) : "";
      !refusal.empty()) {
    fail(refusal, "; for the other findings, add WHERE kind IN ('",
         joined(std::span(audit::kKindNames).subspan(audit::kOddBox), "', '"), "')");
  }
  AuditRecords records(call.connection.db);
  return std::make_unique<FindingScan>(audit::run(
      {work.corpus(), records, model, call.connection.kept<groups::Caches>(), work.job()}, query));
}

}  // namespace

TableFunction scene_audit() {
  return {.name = "scene_audit",
          .columns = finding_columns(),
          .arguments = {"model", "options"},
          .keys = {"kind", "image_id", "image", "region_id"},
          .open = open_audit};
}

}  // namespace scene::sql
