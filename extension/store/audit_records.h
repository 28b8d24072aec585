#pragma once

#include "core/audit/audit.h"
#include "extension/binding/statement.h"

namespace scene::sql {

// It reads within the snapshot of a StoredCorpus, which must outlive it.
class AuditRecords : public audit::Records {
 public:
  explicit AuditRecords(sqlite3* db) : db_(db) {}

  std::vector<audit::SummarisedImage> pictures(Job& job) override;
  std::map<std::string, int64_t> label_uses() override;
  std::map<std::string, std::map<std::string, int64_t>> label_uses_by_split() override;
  double labelled_share(const std::string& split) override;
  audit::Verdicts verdicts() override;

 private:
  sqlite3* db_;
};

}  // namespace scene::sql
