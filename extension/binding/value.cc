#include "extension/binding/value.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"

namespace scene::sql {
namespace {

std::string bytes_of(sqlite3_value* value, const void* data) {
  const int size = sqlite3_value_bytes(value);
  if (size == 0) return {};
  if (data == nullptr) throw std::bad_alloc();
  return {static_cast<const char*>(data), static_cast<size_t>(size)};
}

}  // namespace

Value value_of(sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
      return int64_t{sqlite3_value_int64(value)};
    case SQLITE_FLOAT:
      return sqlite3_value_double(value);
    case SQLITE_TEXT:
      return bytes_of(value, sqlite3_value_text(value));
    case SQLITE_BLOB:
      return Blob{bytes_of(value, sqlite3_value_blob(value))};
    default:
      return {};
  }
}

Value whole_or_real(double number) {
  const bool whole = std::abs(number) < 0x1p63 && std::floor(number) == number;
  return whole ? Value(static_cast<int64_t>(number)) : Value(number);
}

void set_result(sqlite3_context* context, const Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    sqlite3_result_int64(context, *integer);
  } else if (const auto* real = std::get_if<double>(&value)) {
    sqlite3_result_double(context, *real);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    sqlite3_result_text64(context, text->data(), text->size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  } else if (const auto* blob = std::get_if<Blob>(&value)) {
    sqlite3_result_blob64(context, blob->bytes.data(), blob->bytes.size(), SQLITE_TRANSIENT);
  } else {
    sqlite3_result_null(context);
  }
}

Arguments::Arguments(int count, sqlite3_value** values) : values_(count) {
  std::transform(values, values + count, values_.begin(), value_of);
}

const Value& Arguments::operator[](size_t index) const {
  static const Value absent;
  return index < values_.size() ? values_[index] : absent;
}

const std::string& Arguments::text(size_t index, std::string_view what) const {
  const auto* text = std::get_if<std::string>(&(*this)[index]);
  if (text == nullptr) fail("argument ", index + 1, " must be ", what, ", as text");
  return *text;
}

int64_t Arguments::integer(size_t index, std::string_view what) const {
  const auto* integer = std::get_if<int64_t>(&(*this)[index]);
  if (integer == nullptr) fail("argument ", index + 1, " must be ", what, ", as an integer");
  return *integer;
}

std::optional<double> Arguments::number(size_t index) const {
  const Value& value = (*this)[index];
  if (const auto* integer = std::get_if<int64_t>(&value)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (!std::holds_alternative<Null>(value)) fail("argument ", index + 1, " must be a number");
  return std::nullopt;
}

std::string_view Arguments::options(size_t index) const {
  if (std::holds_alternative<Null>((*this)[index])) return {};
  return text(index, "a JSON object of options");
}

}  // namespace scene::sql
