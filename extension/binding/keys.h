#pragma once

#include <map>
#include <string>

#include "extension/binding/value.h"

namespace scene::sql {

// What a query's = or IN compares one column with. It only narrows the work, since SQLite checks
// every row again, but it must leave out no row that SQLite would take.
//
// A number equals only that number. Text may equal more than it seems to, because SQLite tells us
// neither the affinity of a comparison nor the collation of a list: '01' may equal 1, and 'a' may
// be in ('A').
struct Key {
  // The most values that text_condition() takes.
  static constexpr size_t kMostListed = 900;

  Values values;
  bool is_list = false;

  bool has_text() const;
  // Whether the only text that can match is that among the values.
  bool matches_text_exactly() const;
  // Keys of at most kMostListed values, which together have them all.
  std::vector<Key> in_parts() const;
  // SQL that holds for each text in the column that may match. The values are its parameters.
  std::string text_condition(sqlite3* db, const std::string& column) const;
  // "(?1, ?2)", with a parameter for each value.
  std::string parameter_list() const;
};

// By the name of the column.
using Keys = std::map<std::string, Key>;

}  // namespace scene::sql
