#include "extension/scalar_function.h"

#include "extension/barrier.h"

namespace scene::sql {
namespace {

struct Registration {
  std::shared_ptr<Connection> connection;
  ScalarFunction function;
};

void call(sqlite3_context* context, int argc, sqlite3_value** argv) {
  const auto& [connection, function] =
      *static_cast<const Registration*>(sqlite3_user_data(context));
  char* message = nullptr;
  const int code = guarded(function.name, message, [&] {
    Values values;
    values.reserve(argc);
    for (int i = 0; i < argc; ++i) values.push_back(value_of(argv[i]));
    set_result(context, function.call(*connection, Arguments(std::move(values))));
  });
  if (code == SQLITE_OK) return;
  if (message != nullptr) sqlite3_result_error(context, message, -1);
  sqlite3_result_error_code(context, code);
  sqlite3_free(message);
}

}  // namespace

int register_scalar_function(const std::shared_ptr<Connection>& connection,
                             const ScalarFunction& function) {
  int code = SQLITE_OK;
  for (int count = function.least_arguments; count <= function.most_arguments && code == SQLITE_OK;
       ++count) {
    code = sqlite3_create_function_v2(
        connection->db, function.name, count, SQLITE_UTF8 | function.flags,
        new Registration{connection, function}, call, nullptr, nullptr,
        [](void* data) { delete static_cast<Registration*>(data); });
  }
  return code;
}

}  // namespace scene::sql
