#include <set>

#include "cluster.h"

namespace faro::test::exclusion {
namespace {

using namespace std::chrono_literals;
using Executors = std::set<std::uint32_t>;

/// Those that get tasks of a job that has enough for all.
Executors in_use(Cluster& cluster) {
  static int jobs = 0;
  cluster.submit(cluster.source(9), "probe" + std::to_string(jobs++) + "-");
  Executors executors;
  for (const auto& [id, attempt] : cluster.attempts) executors.insert(attempt.executor.value);
  cluster.finish_all();
  return executors;
}

/// Has each of three idle executors make a map output, and the second lose its own.
void lose_an_output(Cluster& cluster, const std::string& job) {
  const Node sums = cluster.shuffled(cluster.source(3), "map", 1);
  cluster.submit(sums, job);
  ASSERT_EQ(cluster.attempt("map1").executor, ExecutorId(1));
  for (const char* task : {"map0", "map1", "map2"}) cluster.finish(task);
  cluster.fail_to_fetch(job + "0", sums, 1);
  cluster.finish_all();
}

TEST(BadSource, LosesAllThatItHoldsAndGetsNoRerun) {
  Cluster cluster(3, 2);
  const Node cached = cluster.source(1);
  cluster.scheduler.persist(cached, StorageLevel::memory_only, {});
  cluster.submit(cached, "fill");
  cluster.finish("fill0", 0, {{{cluster.cache_of(cached), 0}, ExecutorId(0), true}});
  const Node earlier = cluster.shuffled(cluster.source(3), "a", 1);
  cluster.submit(earlier, "first");
  cluster.finish_all();

  const Node sums = cluster.shuffled(cluster.source(6), "b", 1);
  cluster.submit(sums, "job");
  for (const char* task : {"b0", "b1", "b2", "b3", "b4", "b5"}) cluster.finish(task);
  cluster.fail_to_fetch("job0", sums, 0);
  EXPECT_EQ(cluster.running(), "b0 b3");
  for (const auto& [id, attempt] : cluster.attempts) EXPECT_NE(attempt.executor, ExecutorId(0));
  EXPECT_EQ(cluster.finish_all(), "b0 b3 job0");
  EXPECT_FALSE(cluster.scheduler.caches().complete(cached->id));
  cluster.submit(earlier, "second");
  EXPECT_EQ(cluster.finish_all(), "a0 second0");
}

TEST(BadSource, IsExcludedForLongerEachTime) {
  Cluster cluster(3, 1, {.longest_exclusion = 10min});
  for (const std::chrono::minutes time : {1min, 4min, 10min}) {
    lose_an_output(cluster, "job" + std::to_string(time.count()));
    cluster.pass(time - 1s);
    EXPECT_EQ(in_use(cluster), (Executors{0, 2}));
    cluster.pass(1s);
    EXPECT_EQ(in_use(cluster), (Executors{0, 1, 2}));
  }
  cluster.pass(11min);
  lose_an_output(cluster, "later");
  cluster.pass(1min);
  EXPECT_EQ(in_use(cluster), (Executors{0, 1, 2}));
}

TEST(BadSource, GetsTasksOnceNoOtherExecutorIsLeft) {
  Cluster cluster(3, 1);
  lose_an_output(cluster, "job");
  cluster.lose(ExecutorId(0));
  EXPECT_EQ(in_use(cluster), Executors{2});
  cluster.lose(ExecutorId(2));
  EXPECT_EQ(in_use(cluster), Executors{1});
}

TEST(BadSource, NeverGetsBackTheMapThatItLost) {
  Cluster cluster(2, 1, {.longest_exclusion = 0s});
  const Node sums = cluster.shuffled(cluster.source(1), "map", 1);
  cluster.submit(sums, "job");
  cluster.finish("map0");
  cluster.fail_to_fetch("job0", sums, 0);
  EXPECT_EQ(cluster.attempt("map0").executor, ExecutorId(1));
  cluster.finish_all();
}

TEST(BadReader, IsExcludedWhenItNamesASecondSource) {
  Cluster cluster(4, 1);
  const Node sums = cluster.shuffled(cluster.source(4), "map", 1);
  cluster.submit(sums, "job");
  for (const char* task : {"map0", "map1", "map2", "map3"}) cluster.finish(task);
  for (const std::uint32_t map : {1U, 2U}) {
    EXPECT_EQ(cluster.attempt("job0").executor, ExecutorId(0));
    cluster.fail_to_fetch("job0", sums, map);
    cluster.finish("map" + std::to_string(map));
  }
  EXPECT_EQ(cluster.attempt("job0").executor, ExecutorId(3));
  cluster.finish_all();
}

TEST(BadExecutor, GetsNoNewTasksOnceItsFailuresSucceedElsewhere) {
  Cluster cluster(2, 1, {.task_failures = 2});
  cluster.submit(cluster.source(4), "job");
  for (const char* task : {"job0", "job2", "job3"}) cluster.fail(task, {});
  EXPECT_EQ(cluster.finish_all(), "job0 job1 job2 job3");
  EXPECT_EQ(in_use(cluster), Executors{1});
  cluster.pass(1min);
  EXPECT_EQ(in_use(cluster), (Executors{0, 1}));
}

TEST(BadExecutor, IsNotOneWhoseTasksFailEverywhere) {
  Cluster cluster(2, 1, {.task_failures = 2});
  cluster.submit(cluster.source(4), "job");
  for (const char* task : {"job0", "job2", "job3", "job1", "job0"}) cluster.fail(task, {});
  EXPECT_TRUE(cluster.ended("job"));
  cluster.finish_all();
  EXPECT_EQ(in_use(cluster), (Executors{0, 1}));
}

}  // namespace
}  // namespace faro::test::exclusion
