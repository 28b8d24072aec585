#include "extension/binding/aggregate_function.h"

#include "extension/binding/barrier.h"

namespace scene::sql {
namespace {

// What SQLite keeps for a group. It starts as zeros.
struct Slot {
  Aggregate* state;
};

const AggregateFunction& function_of(sqlite3_context* context) {
  return *static_cast<const AggregateFunction*>(sqlite3_user_data(context));
}

void step(sqlite3_context* context, int argc, sqlite3_value** argv) {
  guarded_call(context, function_of(context).name, [&] {
    auto* slot = static_cast<Slot*>(sqlite3_aggregate_context(context, sizeof(Slot)));
    if (slot == nullptr) throw std::bad_alloc();
    if (slot->state == nullptr) slot->state = function_of(context).start().release();
    slot->state->add(Arguments(argc, argv));
  });
}

void finish(sqlite3_context* context) {
  const auto* slot = static_cast<Slot*>(sqlite3_aggregate_context(context, 0));
  const std::unique_ptr<Aggregate> state(slot == nullptr ? nullptr : slot->state);
  guarded_call(context, function_of(context).name, [&] {
    set_result(context, state ? state->finish() : function_of(context).start()->finish());
  });
}

}  // namespace

int register_aggregate_function(sqlite3* db, const AggregateFunction& function) {
  return sqlite3_create_function_v2(
      db, function.name, function.arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
      new AggregateFunction(function), nullptr, step, finish,
      [](void* data) { delete static_cast<AggregateFunction*>(data); });
}

}  // namespace scene::sql
