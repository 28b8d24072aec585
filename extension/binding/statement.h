#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "extension/binding/value.h"

namespace scene::sql {

// A prepared statement. Failures are thrown as SqliteError.
class Statement {
 public:
  Statement(sqlite3* db, const std::string& sql);

  // Resets the statement and binds these parameters.
  Statement& start(const Values& parameters = {});
  // True while there is a row.
  bool step();

  int columns() const;
  std::string column_name(int column) const;
  // Whether it comes from a column that is declared as an integer.
  bool is_declared_integer(int column) const;
  // Valid until the next step.
  sqlite3_value* value(int column) const { return sqlite3_column_value(statement_.get(), column); }
  bool is_null(int column) const;
  int64_t integer(int column) const;
  double real(int column) const;
  std::optional<int64_t> optional_integer(int column) const {
    return is_null(column) ? std::nullopt : std::optional(integer(column));
  }
  std::optional<double> optional_real(int column) const {
    return is_null(column) ? std::nullopt : std::optional(real(column));
  }
  // Both are empty for NULL. The bytes are valid until the next step.
  std::string text(int column) const;
  std::string_view bytes(int column) const;

 private:
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };

  sqlite3* db_;
  std::unique_ptr<sqlite3_stmt, Finalize> statement_;
};

// Runs a script of our own.
void execute(sqlite3* db, const char* script);

// A user's table name, safe to put in SQL.
std::string quoted_name(std::string_view name);

}  // namespace scene::sql
