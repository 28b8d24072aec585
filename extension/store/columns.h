#pragma once

#include "core/base/box.h"
#include "extension/binding/statement.h"

namespace scene::sql {

// From four columns: x, y, w and h.
inline std::optional<Box> optional_box(const Statement& row, int first) {
  if (row.is_null(first)) return std::nullopt;
  return Box{row.real(first), row.real(first + 1), row.real(first + 2), row.real(first + 3)};
}

}  // namespace scene::sql
