#include "extension/functions/functions.h"
#include "extension/store/schema.h"

namespace scene::sql {

ScalarFunction scene_init() {
  return {"scene_init", 0, 0, SQLITE_DIRECTONLY,
          [](Connection& connection, const Arguments&) -> Value {
            return create_schema(connection.db);
          }};
}

}  // namespace scene::sql
