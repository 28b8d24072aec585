#pragma once

#include <map>
#include <memory>
#include <typeindex>

#include "core/base/error.h"
#include "extension/binding/sqlite_api.h"

namespace scene::sql {

// What the extension keeps for one connection. It holds no statement, which would stop the
// connection from closing.
struct Connection {
  explicit Connection(sqlite3* handle) : db(handle) {}

  sqlite3* db;
  // How many of our functions are running inside one another.
  int depth = 0;

  // The connection's one object of this type, such as a cache. Only the calling thread may ask.
  template <class Kept>
  Kept& kept() {
    std::shared_ptr<void>& slot = kept_[typeid(Kept)];
    if (!slot) slot = std::make_shared<Kept>();
    return *static_cast<Kept*>(slot.get());
  }

 private:
  std::map<std::type_index, std::shared_ptr<void>> kept_;
};

// Held while a function runs. A view in its options may call it again, and must not use up the
// stack.
class Nesting {
 public:
  explicit Nesting(Connection& connection) : depth_(connection.depth) {
    constexpr int kMaxDepth = 16;
    if (depth_ == kMaxDepth) fail("the view in its options leads back to it");
    ++depth_;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  int& depth_;
};

}  // namespace scene::sql
