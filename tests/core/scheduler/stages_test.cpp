#include <random>

#include "cluster.h"
#include "support/errors.h"

namespace faro::test {
namespace {

const Limits kRetries{.task_failures = 3};

TEST(Stages, RunInOrderAndFinishedShufflesAreReused) {
  Cluster cluster(1, 4);
  const Node sums = cluster.shuffled(cluster.source(2), "map", 3);
  cluster.submit(sums, "first");
  cluster.finish("map1");
  EXPECT_EQ(cluster.running(), "map0");
  cluster.finish("map0");
  cluster.finish("first2", 30);
  cluster.finish("first0", 10);
  EXPECT_FALSE(cluster.ended("first"));
  cluster.finish("first1", 20);
  EXPECT_EQ(cluster.result("first"), (Bytes{10, 20, 30}));
  EXPECT_EQ(cluster.sent<StageGraph>().size(), 2);

  cluster.submit(cluster.narrow(sums), "second");
  EXPECT_EQ(cluster.finish_all(), "second0 second1 second2");
}

TEST(Stages, WithoutPartitionsEndAtOnce) {
  Cluster cluster(1, 1);
  cluster.submit(cluster.source(0), "none");
  EXPECT_EQ(cluster.result("none"), Bytes());
  cluster.submit(cluster.shuffled(cluster.source(0), "map", 1), "one");
  EXPECT_EQ(cluster.finish_all(), "one0");
}

TEST(Stages, GoOnWhileAnyJobNeedsThem) {
  Cluster cluster(1, 4);
  const Node sums = cluster.shuffled(cluster.source(2), "map", 1);
  cluster.submit(sums, "a", false, "group a");
  cluster.submit(sums, "b", false, "group b");
  cluster.submit(cluster.source(1), "c");
  const Error cancelled(ErrorCode::cancelled, "no more");
  cluster.scheduler.fail_group("", cancelled);
  cluster.scheduler.fail_group("group a", cancelled);
  EXPECT_EQ(cluster.error("a"), "no more");
  EXPECT_EQ(cluster.running(), "c0 map0 map1");
  cluster.finish("map0");
  cluster.scheduler.fail_group("group b", cancelled);
  EXPECT_EQ(cluster.finish_all(), "c0");
  EXPECT_EQ(cluster.sent<DropOutput>().size(), 1);

  cluster.submit(sums, "d");
  EXPECT_EQ(cluster.finish_all(), "d0 map1");
}

TEST(Arguments, AJobOfOneTaskSendsNoneOfOtherPartitions) {
  Cluster cluster(1, 1);
  const Node source = cluster.source(1000);
  std::vector<Bytes> arguments(1000, Bytes(100));
  arguments[7] = {7};
  source->compute.partition_arguments = by_partition(arguments);
  cluster.submit_one(source, "one", 7);
  const StageGraph plan = cluster.sent<StageGraph>().back().second;
  EXPECT_LT(encode(plan).size(), kKiB);
  const AskArgument ask{plan.nodes.back().argument_ticket, 7};
  EXPECT_EQ(cluster.scheduler.arguments().find(ask), Bytes{7});
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"partition 1000"},
                         [&] { cluster.scheduler.arguments().find({ask.ticket, 1000}); }));
  cluster.finish_all();
  EXPECT_TRUE(
      fails_with(ErrorCode::cancelled, {}, [&] { cluster.scheduler.arguments().find(ask); }));
}

TEST(Arguments, OfAllPartitionsGoWithThePlanOnlyIfTheyAreSmall) {
  for (const std::size_t size : {std::size_t{100}, 100 * kKiB}) {
    Cluster cluster(1, 1);
    const Node source = cluster.source(10);
    source->compute.partition_arguments = by_partition(std::vector(10, Bytes(size, 1)));
    cluster.submit(cluster.shuffled(source, "map", 1), "job");
    const StageNode planned = cluster.sent<StageGraph>().back().second.nodes.back();
    EXPECT_EQ(planned.argument_ticket == 0, size == 100);
    EXPECT_EQ(planned.compute.partition_arguments != nullptr, size == 100);
    cluster.finish_all();
  }
}

TEST(Failures, StopAJobAtTheLimitOfOneTask) {
  Cluster cluster(1, 2, kRetries);
  cluster.submit(cluster.source(2), "job");
  for (const char* task : {"job0", "job1", "job0", "job1"}) cluster.fail(task, {});
  EXPECT_EQ(cluster.running(), "job0 job1");
  cluster.fail("job1", {.message = "my own words", .partition = 1});
  EXPECT_EQ(cluster.error("job"), "stage 0 (job), partition 1, tried 3 times: my own words");
}

TEST(Failures, AWrongCallIsNotRetried) {
  Cluster cluster(1, 1, kRetries);
  cluster.submit(cluster.source(1), "job");
  cluster.fail("job0", {ErrorCode::invalid_argument, "wrong"});
  EXPECT_EQ(cluster.error("job"), "stage 0 (job), partition 0: wrong");
}

TEST(Failures, OfFetchesRerunAllMapsOfTheSourceAndDoNotCountAgainstTheReader) {
  Cluster cluster(1, 3);
  const Node sums = cluster.shuffled(cluster.source(2), "map", 3);
  cluster.submit(sums, "job");
  for (const char* task : {"map0", "map1", "job0"}) cluster.finish(task, 7);
  cluster.fail_to_fetch("job1", sums, 1);
  cluster.fail_to_fetch("job2", sums, 1);
  EXPECT_EQ(cluster.running(), "map0 map1");
  EXPECT_EQ(cluster.finish_all(7), "job1 job2 map0 map1");
  EXPECT_EQ(cluster.result("job"), (Bytes{7, 7, 7}));
}

TEST(Failures, AnOutputThatIsNeverReadableStopsTheJob) {
  Cluster cluster(1, 1, {.output_losses = 2});
  const Node sums = cluster.shuffled(cluster.source(1), "map", 1);
  cluster.submit(sums, "job");
  for (int round = 0; round < 2; ++round) {
    cluster.finish("map0");
    cluster.fail_to_fetch("job0", sums, 0);
  }
  EXPECT_EQ(cluster.error("job"), "stage 1 (job), partition 0, tried 2 times: out of reach");
}

TEST(LostExecutor, OnlyItsOutputsAreMadeAgain) {
  Cluster cluster(2, 1, kRetries);
  cluster.submit(cluster.shuffled(cluster.shuffled(cluster.source(2), "a", 2), "b", 2), "job");
  for (const char* task : {"a0", "a1", "b0", "b1", "job0"}) cluster.finish(task);
  cluster.lose(ExecutorId(1));
  EXPECT_EQ(cluster.running(), "a1");
  EXPECT_EQ(cluster.finish_all(), "a1 b1 job1");
}

TEST(LostExecutor, AJobWaitsForItsReplacement) {
  Cluster cluster(1, 1, kRetries);
  cluster.submit(cluster.source(1), "job");
  const AttemptId late = cluster.attempt("job0").launch.attempt;
  cluster.lose(ExecutorId(0));
  cluster.end(late, {.result = {1}});
  EXPECT_FALSE(cluster.ended("job"));
  cluster.add_executor(1);
  cluster.finish("job0", 2);
  EXPECT_EQ(cluster.result("job"), Bytes{2});
}

TEST(OtherRows, RerunEveryStageThatReadTheOldOnes) {
  Cluster cluster(2, 1, kRetries);
  cluster.submit(cluster.shuffled(cluster.shuffled(cluster.source(2), "a", 2), "b", 2), "job");
  for (const char* task : {"a0", "a1", "b0", "b1", "job0"}) cluster.finish(task, 1);
  cluster.lose(ExecutorId(1));
  EXPECT_EQ(cluster.finish_all(2), "a1 b0 b1 job0 job1");
  EXPECT_EQ(cluster.result("job"), (Bytes{2, 2}));
}

TEST(OtherRows, FailAJobWithSideEffectsOnlyOnceItHasBegun) {
  Cluster cluster(2, 1, kRetries);
  const Node sums = cluster.shuffled(cluster.source(2), "map", 2);
  cluster.submit(sums, "begun", true);
  for (const char* task : {"map0", "map1", "begun0"}) cluster.finish(task, 1);
  cluster.lose(ExecutorId(1));
  cluster.submit(sums, "waiting", true);
  EXPECT_EQ(cluster.finish_all(2), "map1 waiting0 waiting1");
  EXPECT_NE(cluster.error("begun").find("came out differently"), std::string::npos);
  EXPECT_EQ(cluster.result("waiting"), (Bytes{2, 2}));
}

// A task makes the sum of the rows that it could read at its launch, and a source makes new ones
// at each run. So a result that is not the sum of the latest rows has used old ones.
TEST(OtherRows, AreNeverMixedWithTheOldInRandomRuns) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Cluster cluster(3, 2, {.task_failures = 100});
    cluster.submit(cluster.shuffled(cluster.shuffled(cluster.source(3), "a", 3), "b", 5), "c");
    std::map<char, std::map<std::uint32_t, std::uint8_t>> rows;
    std::map<AttemptId, std::uint8_t> read_at_launch;
    const auto input_of = [&](char stage) {
      std::uint8_t sum = 0;
      for (const auto& [partition, value] : rows[static_cast<char>(stage - 1)]) sum += value;
      return sum;
    };
    std::uint8_t runs = 0;
    for (int losses = 0; !cluster.ended("c");) {
      for (const auto& [id, attempt] : cluster.attempts)
        read_at_launch.try_emplace(id, input_of(attempt.name[0]));
      ASSERT_FALSE(cluster.attempts.empty());
      const auto [id, attempt] =
          *std::next(cluster.attempts.begin(),
                     static_cast<std::ptrdiff_t>(random() % cluster.attempts.size()));
      if (attempt.cancelled) {
        cluster.end(id, {.failure = Failure{}});
      } else if (random() % 6 == 0 && losses++ < 5) {
        cluster.lose(attempt.executor);
        cluster.add_executor(2);
      } else {
        const std::uint8_t made = attempt.name[0] == 'a' ? ++runs : read_at_launch.at(id);
        rows[attempt.name[0]][attempt.launch.partitions.first] = made;
        cluster.finish(attempt.name, made);
      }
    }
    EXPECT_EQ(cluster.result("c"), Bytes(5, static_cast<std::uint8_t>(3 * input_of('b'))));
  }
}

}  // namespace
}  // namespace faro::test
