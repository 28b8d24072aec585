#include "extension/binding/statement.h"

#include "extension/binding/barrier.h"

namespace scene::sql {
namespace {

void check(sqlite3* db, int code) {
  if (code != SQLITE_OK) throw SqliteError(code, sqlite3_errmsg(db));
}

int bind_value(sqlite3_stmt* statement, int index, const Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value))
    return sqlite3_bind_int64(statement, index, *integer);
  if (const auto* real = std::get_if<double>(&value))
    return sqlite3_bind_double(statement, index, *real);
  if (const auto* text = std::get_if<std::string>(&value)) {
    return sqlite3_bind_text64(statement, index, text->data(), text->size(), SQLITE_TRANSIENT,
                               SQLITE_UTF8);
  }
  if (const auto* blob = std::get_if<Blob>(&value)) {
    return sqlite3_bind_blob64(statement, index, blob->bytes.data(), blob->bytes.size(),
                               SQLITE_TRANSIENT);
  }
  return sqlite3_bind_null(statement, index);
}

}  // namespace

Statement::Statement(sqlite3* db, const std::string& sql) : db_(db) {
  sqlite3_stmt* prepared = nullptr;
  check(db, sqlite3_prepare_v2(db, sql.c_str(), -1, &prepared, nullptr));
  statement_.reset(prepared);
}

Statement& Statement::start(const Values& parameters) {
  sqlite3_reset(statement_.get());
  int index = 0;
  for (const Value& parameter : parameters)
    check(db_, bind_value(statement_.get(), ++index, parameter));
  return *this;
}

bool Statement::step() {
  const int code = sqlite3_step(statement_.get());
  if (code != SQLITE_ROW && code != SQLITE_DONE) check(db_, code);
  return code == SQLITE_ROW;
}

int Statement::columns() const { return sqlite3_column_count(statement_.get()); }

std::string Statement::column_name(int column) const {
  const char* name = sqlite3_column_name(statement_.get(), column);
  if (name == nullptr) throw std::bad_alloc();
  return name;
}

bool Statement::is_declared_integer(int column) const {
  const char* type = sqlite3_column_decltype(statement_.get(), column);
  return type != nullptr && sqlite3_strlike("%INT%", type, 0) == 0;
}

bool Statement::is_null(int column) const {
  return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}

int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double Statement::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::string Statement::text(int column) const {
  // Asking for text first converts a UTF-16 database's value in place.
  const auto* data = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), column));
  if (data == nullptr) return {};
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

std::string_view Statement::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  if (data == nullptr) return {};
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void execute(sqlite3* db, const char* script) {
  check(db, sqlite3_exec(db, script, nullptr, nullptr, nullptr));
}

std::string quoted_name(std::string_view name) {
  std::string quoted = "\"";
  for (const char letter : name) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace scene::sql
