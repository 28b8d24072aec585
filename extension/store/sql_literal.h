#pragma once

#include "extension/binding/value.h"

namespace scene::sql {

// The value as SQL that is safe to paste into a terminal, whatever its text holds.
std::string literal(const Value& value);

}  // namespace scene::sql
