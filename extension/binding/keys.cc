#include "extension/binding/keys.h"

#include <algorithm>

#include "core/base/text.h"
#include "extension/binding/barrier.h"
#include "extension/binding/statement.h"

namespace scene::sql {
namespace {

bool is_number(const Value& value) {
  return std::holds_alternative<int64_t>(value) || std::holds_alternative<double>(value);
}

std::string under_any_collation(sqlite3* db, const std::string& column, const std::string& list) {
  std::vector<std::string> conditions;
  try {
    for (Statement collations(db, "PRAGMA collation_list"); collations.step();) {
      const std::string collate = " COLLATE " + quoted_name(collations.text(1));
      // The list also has those that the schema names and nobody has defined.
      const Statement is_defined(db, "SELECT '' < ''" + collate);
      conditions.push_back(concat(column, collate, " IN ", list));
    }
  } catch (const SqliteError&) {
    return "1";
  }
  // A host's authorizer may hide them.
  return conditions.empty() ? "1" : joined(conditions, " OR ");
}

}  // namespace

bool Key::has_text() const {
  return std::ranges::any_of(
      values, [](const Value& value) { return std::holds_alternative<std::string>(value); });
}

bool Key::matches_text_exactly() const {
  return std::ranges::none_of(values, is_number) && !(is_list && has_text());
}

std::vector<Key> Key::in_parts() const {
  std::vector<Key> parts;
  for (size_t index = 0; index < values.size(); ++index) {
    if (index % kMostListed == 0) parts.push_back({{}, is_list});
    parts.back().values.push_back(values[index]);
  }
  return parts;
}

std::string Key::parameter_list() const {
  std::vector<std::string> parameters;
  for (size_t number = 1; number <= values.size(); ++number)
    parameters.push_back(concat('?', number));
  return concat('(', comma_separated(parameters), ')');
}

std::string Key::text_condition(sqlite3* db, const std::string& column) const {
  const std::string list = parameter_list();
  std::string condition = concat(column, " IN ", list);
  if (std::ranges::any_of(values, is_number))
    condition += concat(" OR CAST(", column, " AS NUMERIC) IN ", list);
  if (is_list && has_text()) condition += " OR " + under_any_collation(db, column, list);
  return concat('(', condition, ')');
}

}  // namespace scene::sql
