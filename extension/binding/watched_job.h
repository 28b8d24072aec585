#pragma once

#include <chrono>
#include <optional>

#include "core/base/job.h"
#include "extension/binding/statement.h"

namespace scene::sql {

// A job that stops when the connection is interrupted, and shows its progress on a terminal.
class WatchedJob : public Job {
 public:
  WatchedJob(sqlite3* db, int threads);
  WatchedJob(const WatchedJob&) = delete;
  WatchedJob& operator=(const WatchedJob&) = delete;
  ~WatchedJob() { clear_progress(); }

  // Called before rows go out, since the host may print them on the same terminal.
  void clear_progress();

 private:
  // Where the current stage was when it was first shown.
  struct Pace {
    std::string stage;
    size_t done = 0;
    std::chrono::steady_clock::time_point since;
  };

  void watch(const Progress& progress);
  // Of the stage; zero until that can be told.
  double seconds_left(const Progress& progress);

  sqlite3* db_;
  std::optional<Statement> probe_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::string shown_;
  Pace pace_;
};

}  // namespace scene::sql
