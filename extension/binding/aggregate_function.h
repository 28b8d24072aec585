#pragma once

#include <memory>

#include "extension/binding/value.h"

namespace scene::sql {

// One group's state. finish() is also called after a row has failed.
class Aggregate {
 public:
  virtual ~Aggregate() = default;
  virtual void add(const Arguments& arguments) = 0;
  virtual Value finish() = 0;
};

template <class Concrete>
std::unique_ptr<Aggregate> start_aggregate() {
  return std::make_unique<Concrete>();
}

// Its result depends on its arguments alone.
struct AggregateFunction {
  const char* name;
  int arguments;
  std::unique_ptr<Aggregate> (*start)();
};

int register_aggregate_function(sqlite3* db, const AggregateFunction& function);

}  // namespace scene::sql
