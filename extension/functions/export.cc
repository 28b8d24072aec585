#include "core/base/error.h"
#include "extension/functions/functions.h"

namespace scene::sql {

TableFunction scene_export() {
  return {"scene_export", {"path TEXT"},
          {"options"},    {},
          false,          [](const TableCall&) -> std::unique_ptr<Scan> { fail("not built yet"); }};
}

}  // namespace scene::sql
