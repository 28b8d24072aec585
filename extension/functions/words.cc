#include "core/base/error.h"
#include "extension/functions/functions.h"

namespace scene::sql {

TableFunction scene_words() {
  return {"scene_words", {"path TEXT"},
          {"options"},   {},
          false,         [](const TableCall&) -> std::unique_ptr<Scan> { fail("not built yet"); }};
}
TableFunction scene_histogram() {
  return {"scene_histogram",
          {"path TEXT"},
          {"options"},
          {},
          false,
          [](const TableCall&) -> std::unique_ptr<Scan> { fail("not built yet"); }};
}

}  // namespace scene::sql
