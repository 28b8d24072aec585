#include "core/base/hash.h"
#include "extension/functions/functions.h"

namespace scene::sql {

ScalarFunction scene_digest() {
  return {"scene_digest", 1, 1, kPure, [](Connection&, const Arguments& arguments) -> Value {
            if (std::holds_alternative<Null>(arguments[0])) return {};
            const auto* blob = std::get_if<Blob>(&arguments[0]);
            return hex_of(hash_of(blob != nullptr ? blob->bytes : arguments.text(0, "a BLOB")));
          }};
}

}  // namespace scene::sql
