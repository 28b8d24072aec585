#pragma once

#include "core/report/script.h"
#include "extension/store/guards.h"

namespace scene::sql {

// The SQL that applies findings, or marks them as checked. It needs no extension. On another
// database, after its subject has changed, or a second time, a finding's SQL changes nothing.
class Remedies : public report::ScriptWriter {
 public:
  explicit Remedies(sqlite3* db) : guards_(db) {}

  std::string opening() const override;
  std::string closing() const override;
  report::Step accept(const audit::Finding& finding, size_t number) override;
  report::Step dismiss(const audit::Finding& finding, size_t number) override;

 private:
  Guards guards_;
};

}  // namespace scene::sql
