#include "extension/binding/scalar_function.h"

#include "extension/binding/barrier.h"

namespace scene::sql {
namespace {

struct ScalarRegistration {
  std::shared_ptr<Connection> connection;
  ScalarFunction function;
};

void call(sqlite3_context* context, int argc, sqlite3_value** argv) {
  const auto& registration = *static_cast<const ScalarRegistration*>(sqlite3_user_data(context));
  guarded_call(context, registration.function.name, [&] {
    const Nesting nesting(*registration.connection);
    set_result(context,
               registration.function.call(*registration.connection, Arguments(argc, argv)));
  });
}

}  // namespace

int register_scalar_function(const std::shared_ptr<Connection>& connection,
                             const ScalarFunction& function) {
  int code = SQLITE_OK;
  for (int count = function.least_arguments; count <= function.most_arguments && code == SQLITE_OK;
       ++count) {
    code = sqlite3_create_function_v2(
        connection->db, function.name, count, SQLITE_UTF8 | function.flags,
        new ScalarRegistration{connection, function}, call, nullptr, nullptr,
        [](void* data) { delete static_cast<ScalarRegistration*>(data); });
  }
  return code;
}

}  // namespace scene::sql
