#include "extension/binding/watched_job.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "core/base/error.h"
#include "extension/binding/barrier.h"

namespace scene::sql {
namespace {

constexpr std::chrono::milliseconds kQuietStart(300);

void replace_line(const std::string& text) { std::fprintf(stderr, "\r\x1B[K%s", text.c_str()); }

// A stage may quote a user's text, which must not steer the terminal or wrap the line.
std::string plain_stage(const Progress& progress) {
  std::string stage(progress.stage.substr(0, 44));
  std::ranges::replace_if(stage, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return stage;
}

std::string time_left(double seconds) {
  if (seconds < 3) return "";
  if (seconds < 100) return concat(", ", std::lround(seconds), " s left");
  if (seconds < 6000) return concat(", ", std::lround(seconds / 60), " min left");
  return concat(", ", std::lround(seconds / 3600), " h left");
}

std::string progress_line(const Progress& progress, double seconds_left) {
  constexpr size_t kBarWidth = 20;
  const std::string stage = plain_stage(progress).substr(0, 38);
  if (progress.total == 0) return stage + "...";
  const size_t percent = std::min<size_t>(100, 100 * progress.done / progress.total);
  const size_t filled = percent * kBarWidth / 100;
  return concat('[', std::string(filled, '#'), std::string(kBarWidth - filled, ' '), "] ", percent,
                "% ", stage, time_left(seconds_left));
}

}  // namespace

WatchedJob::WatchedJob(sqlite3* db, int threads)
    : Job(threads, [this](const Progress& progress) { watch(progress); }), db_(db) {}

void WatchedJob::clear_progress() {
  if (!shown_.empty()) replace_line("");
  shown_.clear();
}

double WatchedJob::seconds_left(const Progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (progress.stage != pace_.stage || progress.done < pace_.done)
    pace_ = {std::string(progress.stage), progress.done, now};
  const double seconds = std::chrono::duration<double>(now - pace_.since).count();
  if (seconds < 1 || progress.done == pace_.done || progress.done > progress.total) return 0;
  return seconds * static_cast<double>(progress.total - progress.done) /
         static_cast<double>(progress.done - pace_.done);
}

void WatchedJob::watch(const Progress& progress) {
  // Stepping a statement is how an interrupt shows. It must run a while to reach the host's
  // progress handler too. It ends by telling the host, which may take the place of the terminal.
  if (!probe_) {
    probe_.emplace(db_,
                   "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 100) "
                   "SELECT scene_progress(?, ?, ?) FROM c WHERE n = 100");
  }
  probe_->start({plain_stage(progress), static_cast<int64_t>(progress.done),
                 static_cast<int64_t>(progress.total)});
  probe_->step();
  const bool heard = !probe_->is_null(0);
  const bool stop = probe_->integer(0) != 0;
  // A statement left running would keep the host's transaction open.
  probe_->start();
  if (stop) throw SqliteError(SQLITE_INTERRUPT, "interrupted");
  if (heard) return;
  if (isatty(STDERR_FILENO) == 0 || std::chrono::steady_clock::now() - started_ < kQuietStart)
    return;
  std::string line = progress_line(progress, seconds_left(progress));
  if (line != shown_) replace_line(line);
  shown_ = std::move(line);
}

}  // namespace scene::sql
