#pragma once

#include <functional>
#include <memory>

#include "extension/binding/connection.h"
#include "extension/binding/value.h"

namespace scene::sql {

struct ScalarFunction {
  const char* name;
  int least_arguments;
  int most_arguments;
  // Such as SQLITE_DIRECTONLY.
  int flags;
  // Each connection has its own, which may hold a cache.
  std::function<Value(Connection&, const Arguments&)> call;
};

int register_scalar_function(const std::shared_ptr<Connection>& connection,
                             const ScalarFunction& function);

}  // namespace scene::sql
