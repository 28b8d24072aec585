#pragma once

#include "extension/cache.h"
#include "extension/sqlite_api.h"

namespace scene::vsim {
struct Model;
struct Posterior;
}  // namespace scene::vsim

namespace scene::sql {

// What the extension keeps for one connection. It holds no statement, which would stop the
// connection from closing.
struct Connection {
  explicit Connection(sqlite3* handle) : db(handle) {}

  sqlite3* db;
  Cache<vsim::Model> models{size_t{128} << 20};
  // A join asks for an image once for each of its regions.
  Cache<vsim::Posterior> posteriors{size_t{64} << 20};
  // How many of our table functions are running inside one another.
  int depth = 0;
};

}  // namespace scene::sql
