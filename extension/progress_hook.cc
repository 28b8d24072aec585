// The SQL function scene_progress(stage, done, total), which a WatchedJob calls. A host in any
// language listens by defining it anew.

#include <new>

#include "extension/binding/sqlite_api.h"
#include "sqlite_scene.h"

namespace {

using Callback = int (*)(void*, const char*, sqlite3_int64, sqlite3_int64);

struct Listener {
  Callback callback;
  void* context;
};

// The result stays NULL where nobody listens.
void tell_listener(sqlite3_context* call, int /*argc*/, sqlite3_value** argv) {
  const auto* listener = static_cast<const Listener*>(sqlite3_user_data(call));
  const auto* stage = reinterpret_cast<const char*>(sqlite3_value_text(argv[0]));
  if (listener->callback == nullptr || stage == nullptr) return;
  sqlite3_result_int(call,
                     listener->callback(listener->context, stage, sqlite3_value_int64(argv[1]),
                                        sqlite3_value_int64(argv[2])));
}

}  // namespace

int sqlite3_scene_progress(sqlite3* db, Callback callback, void* context) {
  if (sqlite3_api == nullptr || db == nullptr) return SQLITE_MISUSE;
  auto* listener = new (std::nothrow) Listener{callback, context};
  if (listener == nullptr) return SQLITE_NOMEM;
  return sqlite3_create_function_v2(db, "scene_progress", 3, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                    listener, tell_listener, nullptr, nullptr,
                                    [](void* data) { delete static_cast<Listener*>(data); });
}
