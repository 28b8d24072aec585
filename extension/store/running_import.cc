#include "extension/store/running_import.h"

#include "core/base/text.h"
#include "core/formats/files.h"

namespace scene::sql {
namespace {

// In lower case, with one space between words. Empty if no statement is writing.
std::string writing_statement(sqlite3* db) {
  for (sqlite3_stmt* statement = sqlite3_next_stmt(db, nullptr); statement != nullptr;
       statement = sqlite3_next_stmt(db, statement)) {
    const char* sql = sqlite3_sql(statement);
    if (sql != nullptr && sqlite3_stmt_busy(statement) != 0 &&
        sqlite3_stmt_readonly(statement) == 0)
      return formats::lower_case(joined(formats::words_of(sql, " \t\r\n"), " "));
  }
  return {};
}

}  // namespace

bool is_running_an_import(sqlite3* db) { return writing_statement(db).contains("scene_import"); }

bool is_running_a_plain_import(sqlite3* db) {
  constexpr std::string_view kOpening = "insert into scene_import select * from scene_read(";
  const std::string sql = writing_statement(db);
  return sql.starts_with(kOpening) && sql.find("select", kOpening.size()) == std::string::npos &&
         sql.find("pixels", kOpening.size()) == std::string::npos &&
         sqlite3_txn_state(db, "main") == SQLITE_TXN_WRITE;
}

}  // namespace scene::sql
