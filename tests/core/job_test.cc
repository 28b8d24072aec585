#include "core/base/job.h"

#include <latch>
#include <thread>

#include "tests/core/support.h"

namespace scene {
namespace {

TEST(Job, RunsEachTaskOnce) {
  for (const int threads : {1, 2, 8}) {
    std::vector<int> runs(1000);
    Job(threads).for_each(runs.size(), [&](size_t task) { ++runs[task]; });
    EXPECT_THAT(runs, testing::Each(1));
  }
}

TEST(Job, AFailureStopsTheOtherTasksAndIsTheOneReported) {
  Job job(4);
  const auto work = [&] {
    job.for_each(4, [&](size_t task) {
      if (task == 3) fail("the cause");
      while (true) job.checkpoint();
    });
  };
  EXPECT_THAT(work, fails_with("the cause"));
  EXPECT_NO_THROW(job.checkpoint());
}

TEST(Job, TheObserverStopsAHelperWhileTheCallerWaits) {
  const auto caller = std::this_thread::get_id();
  Job job(2, [&](const Progress& progress) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    if (progress.done == 1) fail("stopped in ", progress.stage);
  });
  std::latch both_started(2);
  const auto work = [&] {
    job.run("waiting", 2, [&](size_t) {
      both_started.arrive_and_wait();
      while (std::this_thread::get_id() != caller) job.checkpoint();
    });
  };
  EXPECT_THAT(work, fails_with("stopped in waiting"));
}

}  // namespace
}  // namespace scene
