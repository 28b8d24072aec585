#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace scene {

struct Progress {
  std::string_view stage;
  size_t done = 0;
  size_t total = 0;
};

// The threads, progress and cancellation of one piece of work. No thread outlives a call, so a
// host may fork or unload at any time between calls.
class Job {
 public:
  // Runs on the thread that called into the job, about every 20 ms. It stops the work by throwing.
  using Observer = std::function<void(const Progress&)>;

  // Zero threads means one for each core.
  explicit Job(int threads = 1, Observer observer = {});

  int threads() const { return threads_; }
  // Those that for_each() would use here: inside a task, one.
  int free_threads() const;

  void begin(std::string stage, size_t total);
  void advance(size_t steps = 1);
  // Throws once the work has been stopped. Long tasks call it often, from any thread.
  void checkpoint();

  // Runs task(0) to task(count - 1) in any order. Tasks write to separate places, so results never
  // depend on the thread count. Inside a task, it runs them in turn.
  void for_each(size_t count, const std::function<void(size_t)>& task);
  // The same for many small tasks, which are taken `block` at a time.
  void for_each_in_blocks(size_t count, size_t block, const std::function<void(size_t)>& task);
  // As for_each, as a stage in which each task is one step.
  void run(std::string stage, size_t count, const std::function<void(size_t)>& task);

 private:
  void observe();

  int threads_;
  Observer observer_;
  std::string stage_;
  size_t total_ = 0;
  std::atomic<size_t> done_ = 0;
  std::atomic<bool> stopped_ = false;
  std::chrono::steady_clock::time_point last_observed_ = std::chrono::steady_clock::now();
};

}  // namespace scene
