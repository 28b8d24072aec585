#include "extension/watched_job.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "core/base/error.h"

namespace scene::sql {
namespace {

constexpr std::chrono::milliseconds kQuietStart(300);

void replace_line(const std::string& text) { std::fprintf(stderr, "\r\x1B[K%s", text.c_str()); }

std::string progress_line(const Progress& progress) {
  constexpr size_t kBarWidth = 20;
  // A stage may quote a user's text, which must not steer the terminal or wrap the line.
  std::string stage(progress.stage.substr(0, 44));
  std::ranges::replace_if(stage, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  if (progress.total == 0) return stage + "...";
  const size_t percent = std::min<size_t>(100, 100 * progress.done / progress.total);
  const size_t filled = percent * kBarWidth / 100;
  return concat('[', std::string(filled, '#'), std::string(kBarWidth - filled, ' '), "] ", percent,
                "% ", stage);
}

}  // namespace

WatchedJob::WatchedJob(sqlite3* db, int threads)
    : Job(threads, [this](const Progress& progress) { watch(progress); }), db_(db) {}

void WatchedJob::clear_progress() {
  if (!shown_.empty()) replace_line("");
  shown_.clear();
}

void WatchedJob::watch(const Progress& progress) {
  // Stepping a statement is how an interrupt shows. It must run a while to reach the host's
  // progress handler too.
  if (!probe_) {
    probe_.emplace(db_,
                   "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 100) "
                   "SELECT n FROM c WHERE n = 0");
  }
  probe_->start().step();
  if (isatty(STDERR_FILENO) == 0 || std::chrono::steady_clock::now() - started_ < kQuietStart)
    return;
  std::string line = progress_line(progress);
  if (line != shown_) replace_line(line);
  shown_ = std::move(line);
}

}  // namespace scene::sql
