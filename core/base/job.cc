#include "core/base/job.h"

#include <algorithm>
#include <exception>
#include <future>
#include <thread>
#include <utility>
#include <vector>

#include "core/base/limits.h"

namespace scene {
namespace {

constexpr std::chrono::milliseconds kObserverPeriod(20);

// Unwinds a task after another has failed; the first failure is the one reported.
struct Abandoned : std::exception {};

thread_local bool is_helper_thread = false;
// The job whose tasks this thread is taking.
thread_local const Job* working_for = nullptr;

int core_count() {
  static const int count =
      std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, limits::kThreads);
  return count;
}

}  // namespace

Job::Job(int threads, Observer observer)
    : threads_(threads > 0 ? threads : core_count()), observer_(std::move(observer)) {}

int Job::free_threads() const { return working_for == this ? 1 : threads_; }

void Job::begin(std::string stage, size_t total) {
  stage_ = std::move(stage);
  total_ = total;
  done_ = 0;
}

void Job::advance(size_t steps) {
  done_ += steps;
  checkpoint();
}

void Job::checkpoint() {
  if (stopped_) throw Abandoned();
  if (!is_helper_thread) observe();
}

void Job::observe() {
  const auto now = std::chrono::steady_clock::now();
  if (!observer_ || now - last_observed_ < kObserverPeriod) return;
  last_observed_ = now;
  observer_({stage_, done_, total_});
}

void Job::for_each(size_t count, const std::function<void(size_t)>& task) {
  if (working_for == this) {
    for (size_t index = 0; index < count; ++index) {
      checkpoint();
      task(index);
    }
    return;
  }
  std::atomic<size_t> next = 0;
  std::exception_ptr failure;
  const auto guarded = [&](const auto& work) {
    const Job* outer = std::exchange(working_for, this);
    try {
      work();
    } catch (...) {
      // Only a later failure can be Abandoned.
      if (!stopped_.exchange(true)) failure = std::current_exception();
    }
    working_for = outer;
  };
  const auto take_tasks = [&] {
    for (size_t index = next++; index < count; index = next++) {
      checkpoint();
      task(index);
    }
  };

  std::vector<std::future<void>> helpers;
  guarded([&] {
    while (helpers.size() + 1 < std::min<size_t>(threads_, count)) {
      helpers.push_back(std::async(std::launch::async, [&] {
        is_helper_thread = true;
        guarded(take_tasks);
      }));
    }
    take_tasks();
    for (const auto& helper : helpers) {
      while (helper.wait_for(kObserverPeriod) != std::future_status::ready) checkpoint();
    }
  });
  helpers.clear();  // Joins them.
  stopped_ = false;
  if (failure) std::rethrow_exception(failure);
}

void Job::for_each_in_blocks(size_t count, size_t block, const std::function<void(size_t)>& task) {
  for_each((count + block - 1) / block, [&](size_t index) {
    for (size_t item = index * block; item < std::min(count, (index + 1) * block); ++item)
      task(item);
  });
}

void Job::run(std::string stage, size_t count, const std::function<void(size_t)>& task) {
  begin(std::move(stage), count);
  for_each(count, [&](size_t index) {
    task(index);
    advance();
  });
}

}  // namespace scene
