#pragma once

#include "core/base/cache.h"
#include "core/base/error.h"
#include "extension/binding/sqlite_api.h"

namespace scene {
struct PictureSummary;
}  // namespace scene

namespace scene::words {
struct Words;
}  // namespace scene::words

namespace scene::vsim {
struct Posterior;
struct SceneState;
}  // namespace scene::vsim

namespace scene::sql {

struct StoredModel;

// What the extension keeps for one connection. It holds no statement, which would stop the
// connection from closing.
struct Connection {
  explicit Connection(sqlite3* handle) : db(handle) {}

  sqlite3* db;
  Cache<StoredModel> models{size_t{256} << 20};
  // A join asks for an image once for each of its regions.
  Cache<vsim::Posterior> posteriors{size_t{64} << 20};
  // Features take most of the time of scoring, and are the same whatever the labels.
  Cache<vsim::SceneState> features{size_t{32} << 20};
  // An audit compares every picture with the others, even when asked about one.
  Cache<PictureSummary> pictures{size_t{128} << 20};
  // Keypoints take far longer to find than any graph over them.
  Cache<words::Words> words{size_t{128} << 20};
  // How many of our functions are running inside one another.
  int depth = 0;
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
