#pragma once

#include <any>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "extension/binding/connection.h"
#include "extension/binding/keys.h"
#include "extension/binding/value.h"

namespace scene::sql {

struct TableCall {
  Connection& connection;
  Arguments arguments;
  Keys keys;
  // A join opens a scan for each outer row. What one leaves here, the next finds.
  std::any* between_scans = nullptr;
};

// One pass over a table function's rows.
class Scan {
 public:
  virtual ~Scan() = default;
  // Appends some more rows, perhaps none. False once there are no more to come.
  virtual bool produce(std::vector<Values>& rows) = 0;
};

template <class Concrete>
std::unique_ptr<Scan> open_scan(const TableCall& call) {
  return std::make_unique<Concrete>(call);
}

// For a function that has all its rows at once.
std::unique_ptr<Scan> scan_of(std::vector<Values> rows);

// For one that makes them as they are read: add(part, rows) is called for each part in turn.
std::unique_ptr<Scan> scan_in_parts(size_t parts,
                                    std::function<void(size_t, std::vector<Values>&)> add);

struct TableFunction {
  const char* name;
  // Each with its type.
  std::vector<std::string> columns;
  // Named as hidden columns.
  std::vector<std::string> arguments;
  std::vector<std::string> keys;
  // It reads files, so a view or a trigger in someone else's database must not call it.
  bool direct_only = false;
  // Each connection has its own, which may hold a cache.
  std::function<std::unique_ptr<Scan>(const TableCall&)> open;
};

// As an eponymous virtual table, which leaves no trace in the database file.
int register_table_function(const std::shared_ptr<Connection>& connection, TableFunction function);

}  // namespace scene::sql
