#include "extension/functions/functions.h"

namespace scene::sql {

ScalarFunction scene_version() {
  return {"scene_version", 0, 0, kPure,
          [](Connection&, const Arguments&) -> Value { return SCENE_VERSION; }};
}

}  // namespace scene::sql
