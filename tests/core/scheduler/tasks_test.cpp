#include "cluster.h"
#include "driver/heartbeats.h"
#include "support/errors.h"

namespace faro::test {
namespace {

using namespace std::chrono_literals;

constexpr ExecutorId kFirst(0);
constexpr ExecutorId kSecond(1);

/// Runs a job that leaves each partition's block with its `holders`.
void fill_cache(Cluster& cluster, const Node& node, const std::vector<ExecutorId>& holders,
                StorageLevel level = StorageLevel::memory_only) {
  cluster.scheduler.persist(node, level, {});
  cluster.submit(node, "fill");
  while (cluster.running().starts_with("map")) cluster.finish(cluster.running().substr(0, 4));
  for (std::uint32_t partition = 0; partition < node->partitions; ++partition) {
    cluster.finish("fill" + std::to_string(partition), 0,
                   {{{cluster.cache_of(node), partition}, holders.at(partition), true}});
  }
}

TEST(Cores, ATaskTakesAsManyAsItIsTold) {
  Cluster cluster(2, 5, {.task_cpus = 2});
  cluster.submit(cluster.source(6), "job");
  EXPECT_EQ(cluster.running(), "job0 job1 job2 job3");
  cluster.finish("job1");
  EXPECT_EQ(cluster.running(), "job0 job2 job3 job4");
  cluster.finish_all();
}

TEST(Cores, GoToTheEarliestJob) {
  Cluster cluster(1, 2);
  cluster.submit(cluster.source(3), "a");
  cluster.submit(cluster.source(2), "b");
  cluster.finish("a0");
  EXPECT_EQ(cluster.running(), "a1 a2");
  cluster.finish("a1");
  EXPECT_EQ(cluster.running(), "a2 b0");
  cluster.finish_all();
}

TEST(Locality, ATaskGoesToThePreferredLocationOfItsSourceUnlessItIsCachedElsewhere) {
  Cluster cluster(0, 1, {.locality_wait = 3s});
  cluster.add_executor(2, "tcp://10.0.0.1");
  cluster.add_executor(2, "tcp://node-b");
  const Node source = cluster.source(2);
  source->preferred_locations = [](std::uint32_t partition) {
    return std::vector<std::string>{"elsewhere", partition == 0 ? "Node-B" : "10.0.0.1"};
  };
  cluster.submit(cluster.narrow(source), "job");
  EXPECT_EQ(cluster.attempt("job0").executor, kSecond);
  EXPECT_EQ(cluster.attempt("job1").executor, kFirst);
  cluster.finish_all();

  fill_cache(cluster, source, {kFirst, kSecond});
  cluster.submit(cluster.narrow(source), "again");
  EXPECT_EQ(cluster.attempt("again0").executor, kFirst);
  EXPECT_EQ(cluster.attempt("again1").executor, kSecond);
  cluster.finish_all();
}

TEST(Locality, ATaskGoesToTheRackOfItsSourceIfNoExecutorIsOnItsMachines) {
  Cluster cluster(0, 1, {.locality_wait = 3s});
  cluster.add_executor(4, "tcp://a", "/left");
  cluster.add_executor(1, "tcp://b", "/right");
  const ExecutorId third = cluster.add_executor(1, "tcp://c", "/left");
  const Node source = cluster.source(2);
  source->preferred_locations = [](std::uint32_t partition) {
    return partition == 0 ? std::vector<std::string>{"d", "/right"}
                          : std::vector<std::string>{"c", "/left"};
  };
  cluster.submit(source, "job");
  EXPECT_EQ(cluster.attempt("job0").executor, kSecond);
  EXPECT_EQ(cluster.attempt("job1").executor, third);
  cluster.finish_all();
}

TEST(Locality, ATaskWaitsForItsBlockButNotForEver) {
  Cluster cluster(2, 1, {.locality_wait = 3s});
  const Node cached = cluster.source(3);
  fill_cache(cluster, cached, {kSecond, kSecond, kSecond});
  cluster.submit(cluster.narrow(cached), "job");
  EXPECT_EQ(cluster.attempt("job0").executor, kSecond);
  cluster.pass(2s);
  cluster.finish("job0");
  cluster.pass(2s);
  EXPECT_EQ(cluster.running(), "job1");
  cluster.pass(1s);
  EXPECT_EQ(cluster.attempt("job2").executor, kFirst);
  cluster.finish_all();
}

TEST(Locality, NoTaskWaitsForALostExecutor) {
  Cluster cluster(2, 1, {.task_failures = 2, .locality_wait = 3s});
  const Node cached = cluster.source(2);
  fill_cache(cluster, cached, {kSecond, kSecond});
  cluster.submit(cached, "job");
  cluster.lose(kSecond);
  EXPECT_EQ(cluster.finish_all(), "job0 job1");
}

TEST(Locality, AMapTaskCoversOnlyBlocksOfOneExecutor) {
  Cluster cluster(2, 1, {.grouping_cores = 1, .locality_wait = 3s});
  const Node cached = cluster.source(6);
  fill_cache(cluster, cached, {kFirst, kSecond, kSecond, kFirst, kFirst, kFirst});
  cluster.submit(cluster.shuffled(cached, "map", 1), "job");
  EXPECT_EQ(cluster.attempt("map1").executor, kSecond);
  EXPECT_EQ(cluster.finish_all(), "job0 map0 map1 map3");
}

TEST(Retries, WaitForAnExecutorWhereTheyHaveFailedLeast) {
  Cluster cluster(2, 1, {.task_failures = 4});
  cluster.submit(cluster.source(3), "job");
  cluster.fail("job0", {});
  EXPECT_EQ(cluster.running(), "job1 job2");
  cluster.finish("job2");
  cluster.pass(1h);
  EXPECT_EQ(cluster.running(), "job1");
  cluster.finish("job1");
  for (const ExecutorId expected : {kSecond, kFirst, kSecond}) {
    EXPECT_EQ(cluster.attempt("job0").executor, expected);
    cluster.fail("job0", {});
  }
  EXPECT_TRUE(cluster.ended("job"));
}

TEST(Retries, GoBackWhenNoOtherExecutorIsLeft) {
  Cluster cluster(2, 1, {.task_failures = 2});
  cluster.submit(cluster.source(2), "job");
  cluster.fail("job0", {});
  cluster.lose(kSecond);
  EXPECT_EQ(cluster.finish_all(), "job0 job1");
}

TEST(Retries, DoNotWaitForAnExecutorThatIsTooSmall) {
  Cluster cluster(1, 2, {.task_failures = 2, .task_cpus = 2});
  cluster.add_executor(1);
  cluster.submit(cluster.source(1), "job");
  cluster.fail("job0", {});
  EXPECT_EQ(cluster.finish_all(), "job0");
}

TEST(Retries, DoNotWaitForACancelledTask) {
  Cluster cluster(2, 1, {.task_failures = 2});
  cluster.submit(cluster.source(1), "stuck", false, "group");
  cluster.submit(cluster.source(1), "job");
  cluster.fail("job0", {});
  EXPECT_EQ(cluster.running(), "stuck0");
  cluster.scheduler.fail_group("group", {ErrorCode::cancelled, "cancelled"});
  EXPECT_EQ(cluster.running(), "job0");
  cluster.finish_all();
}

TEST(Retries, AvoidTheWholeHost) {
  Cluster cluster(0, 1, {.task_failures = 4});
  for (const char* host : {"bad", "bad"}) cluster.add_executor(4, host);
  const ExecutorId elsewhere = cluster.add_executor(1, "good");
  cluster.submit(cluster.source(1), "job");
  for (const ExecutorId expected : {elsewhere, kSecond}) {
    cluster.fail("job0", {});
    EXPECT_EQ(cluster.attempt("job0").executor, expected);
  }
  cluster.finish_all();
}

TEST(Retries, LeaveTheExecutorThatHasTheirBlock) {
  Cluster cluster(2, 1, {.task_failures = 2, .locality_wait = 3s});
  const Node cached = cluster.source(1);
  fill_cache(cluster, cached, {kFirst});
  cluster.submit(cached, "job");
  cluster.fail("job0", {});
  EXPECT_EQ(cluster.attempt("job0").executor, kSecond);
  cluster.finish_all();
}

TEST(Caches, StandInForALostShuffleUntilABlockIsMissed) {
  Cluster cluster(2, 1, {.locality_wait = 3s});
  const Node cached = cluster.shuffled(cluster.source(2), "map", 1);
  fill_cache(cluster, cached, {kFirst});
  cluster.lose(kSecond);
  cluster.submit(cached, "hit");
  EXPECT_EQ(cluster.finish_all(), "hit0");
  cluster.submit(cached, "miss");
  cluster.fail_to_fetch("miss0", cached, 1);
  EXPECT_EQ(cluster.finish_all(), "map1 miss0");
}

TEST(Caches, StandInForLargeArgumentsUntilABlockIsMissed) {
  Cluster cluster(1, 2);
  const Node source = cluster.source(2);
  source->compute.arguments = {Bytes(kMiB)};
  const Node cached = cluster.narrow(source);
  const auto arguments_sent = [&] {
    return cluster.sent<StageGraph>().back().second.nodes.back().compute.arguments.size();
  };
  fill_cache(cluster, cached, {kFirst, kFirst});
  cluster.submit(cached, "job");
  EXPECT_EQ(arguments_sent(), 0);
  for (const char* task : {"job0", "job1"}) cluster.fail(task, {.wants_whole_graph = true});
  EXPECT_EQ(arguments_sent(), 1);
  EXPECT_EQ(cluster.sent<StageGraph>().size(), 3);
  EXPECT_EQ(cluster.finish_all(), "job0 job1");

  cluster.submit(cached, "effects", true);
  EXPECT_EQ(arguments_sent(), 1);
  cluster.finish_all();
}

TEST(Caches, AreDroppedWhenTheirInputComesOutDifferently) {
  Cluster cluster(2, 1);
  const Node cached = cluster.shuffled(cluster.source(2), "map", 2);
  fill_cache(cluster, cached, {kFirst, kSecond});
  const CacheId old = cluster.cache_of(cached);
  cluster.lose(kSecond);
  cluster.submit(cached, "job");
  cluster.finish("map1", 9);
  EXPECT_NE(cluster.cache_of(cached), old);
  EXPECT_EQ(cluster.sent<DropBlocks>().at(0).second.cache, old);
  cluster.finish("job0", 0, {{{old, 0}, kFirst, true}});  // A block that comes too late.
  EXPECT_EQ(cluster.sent<DropBlocks>().size(), 2);
  cluster.finish_all();
}

TEST(Replicas, AreMadeBeforeTheJobEndsAndAgainAfterALoss) {
  Cluster cluster(3, 1);
  const Node cached = cluster.source(1);
  fill_cache(cluster, cached, {kFirst}, StorageLevel::memory_only_2);
  EXPECT_FALSE(cluster.ended("fill"));
  ASSERT_EQ(cluster.sent<CopyBlock>().size(), 1);
  const auto [target, copy] = cluster.sent<CopyBlock>()[0];
  EXPECT_EQ(target, kSecond);
  cluster.scheduler.block_copied({copy.ticket, {copy.key, target, true}});
  EXPECT_TRUE(cluster.ended("fill"));

  cluster.lose(kFirst);
  EXPECT_EQ(cluster.sent<CopyBlock>().at(1).first, ExecutorId(2));
  EXPECT_EQ(cluster.sent<CopyBlock>().at(1).second.from, "executor-1");
}

TEST(Replicas, AJobDoesNotWaitForALostTarget) {
  Cluster cluster(2, 1);
  fill_cache(cluster, cluster.source(1), {kFirst}, StorageLevel::disk_only_3);
  cluster.lose(kSecond);
  EXPECT_TRUE(cluster.ended("fill"));
}

const Limits kSpeculating{.task_failures = 2, .speculation = {{100ms, 3, 0.5, 100ms}}};

TEST(Speculation, GivesASlowTaskOneMoreAttemptElsewhereAndTheFirstToEndWins) {
  Cluster cluster(2, 2, kSpeculating);
  cluster.submit(cluster.shuffled(cluster.source(2), "map", 1), "job");
  cluster.pass(1s);
  EXPECT_EQ(cluster.running(), "map0 map1");
  cluster.finish("map1");
  cluster.pass(2s);
  EXPECT_EQ(cluster.running(), "map0");
  for (int tick = 0; tick < 2; ++tick) cluster.pass(10s);
  EXPECT_EQ(cluster.running(), "map0 map0");
  EXPECT_EQ(cluster.attempts.rbegin()->second.executor, kSecond);

  const AttemptId loser = cluster.attempts.rbegin()->first;
  cluster.finish("map0");
  EXPECT_EQ(cluster.finish_all(), "job0");
  EXPECT_EQ(cluster.sent<DropOutput>().at(0).second.output.attempt, loser);
}

TEST(Speculation, AFailureLeavesTheOtherAttemptToFinish) {
  Cluster cluster(2, 1, kSpeculating);
  cluster.submit(cluster.source(2), "job");
  cluster.finish("job1");
  cluster.pass(1s);
  cluster.fail("job0", {});
  EXPECT_EQ(cluster.finish_all(), "job0");
}

TEST(Speculation, DoesNotReturnToWhereTheTaskHasFailed) {
  Cluster cluster(2, 1, kSpeculating);
  cluster.submit(cluster.source(2), "job");
  cluster.finish("job1");
  cluster.pass(1s);
  cluster.fail("job0", {});
  cluster.pass(1h);
  EXPECT_EQ(cluster.finish_all(), "job0");
}

TEST(Speculation, SparesTasksWithSideEffects) {
  Cluster cluster(2, 1, kSpeculating);
  cluster.submit(cluster.source(2), "job", true);
  cluster.finish("job1");
  cluster.pass(1h);
  EXPECT_EQ(cluster.finish_all(), "job0");
}

class Heartbeats : public testing::Test {
 public:
  std::vector<ExecutorId> pass(std::chrono::milliseconds time) {
    std::vector<ExecutorId> silent;
    for (const Time end = now + time; now < end;) {
      now += 100ms;
      for (const ExecutorId executor : monitor.check()) silent.push_back(executor);
    }
    return silent;
  }

  Time now;
  HeartbeatMonitor monitor{[this] { return now; }, 10s};
};

TEST_F(Heartbeats, NameASilentExecutorOnce) {
  monitor.watch(kFirst);
  monitor.watch(kSecond);
  monitor.heard(kFirst);
  EXPECT_TRUE(pass(9s).empty());
  monitor.heard(kFirst);
  EXPECT_TRUE(pass(10s).empty());
  EXPECT_EQ(pass(1s), std::vector{kFirst});
  monitor.heard(kFirst);
  EXPECT_EQ(pass(60s), std::vector{kSecond});  // It never started.
}

TEST_F(Heartbeats, BlameNobodyForATimeInWhichTheDriverStoodStill) {
  monitor.watch(kFirst);
  monitor.heard(kFirst);
  now += 1h;
  EXPECT_TRUE(pass(1s).empty());
}

Limits parse(const Conf& conf) { return Limits::parse(conf, Master::parse(conf)); }

TEST(Settings, RetriesFollowTheMasterUnlessTheyAreSet) {
  const auto on = [](const char* master) { return Conf().set("spark.master", master); };
  EXPECT_EQ(parse(on("local[2]")).task_failures, 1);
  EXPECT_EQ(parse(on("local[2,5]")).task_failures, 5);
  EXPECT_EQ(parse(on("local[2]").set("spark.task.maxFailures", "7")).task_failures, 7);
  EXPECT_EQ(parse(on("local-cluster[2,1,64]")).task_failures, 4);
}

TEST(Settings, RefuseWhatCouldNeverRun) {
  for (const auto& setting :
       {std::pair("spark.task.cpus", "3"), std::pair("spark.speculation.multiplier", "fast")}) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {setting.first}, [&] {
      parse(Conf().set("spark.master", "local[2]").set(setting.first, setting.second));
    }));
  }
}

}  // namespace
}  // namespace faro::test
