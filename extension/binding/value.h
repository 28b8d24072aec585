#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "extension/binding/sqlite_api.h"

namespace scene::sql {

struct Blob {
  std::string bytes;
};
using Null = std::monostate;
using Value = std::variant<Null, int64_t, double, std::string, Blob>;
using Values = std::vector<Value>;

Value value_of(sqlite3_value* value);
void set_result(sqlite3_context* context, const Value& value);

inline Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }

// An integer if it is one.
Value whole_or_real(double number);

template <class Item>
Value or_null(const std::optional<Item>& item) {
  return item ? Value(*item) : Value();
}

// The arguments of a call. One that was not given is NULL.
class Arguments {
 public:
  Arguments() = default;
  explicit Arguments(Values values) : values_(std::move(values)) {}
  Arguments(int count, sqlite3_value** values);

  const Value& operator[](size_t index) const;
  // Fails, saying what the argument is for, unless it is text.
  const std::string& text(size_t index, std::string_view what) const;
  int64_t integer(size_t index, std::string_view what) const;
  // Nothing for NULL. Fails on text or a BLOB.
  std::optional<double> number(size_t index) const;
  // JSON text, or empty for NULL.
  std::string_view options(size_t index) const;

 private:
  Values values_;
};

}  // namespace scene::sql
