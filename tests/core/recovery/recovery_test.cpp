#include <algorithm>
#include <chrono>
#include <future>
#include <random>
#include <thread>

#include "faro/faro.h"
#include "harness.h"
#include "support/errors.h"

namespace faro::test::traps {
namespace {

using enum Trap::Action;
using enum Trap::Moment;

constexpr std::int64_t kRows = 14'000;

std::vector<Pair> even_sums(std::int64_t keys) {
  std::vector<Pair> sums(static_cast<std::size_t>(keys), {0, kRows / keys});
  for (std::int64_t key = 0; Pair & sum : sums) sum.first = key++;
  return sums;
}

/// Three stages and a cache, with an accumulator in each, and a trap in one of them.
void run_three_stages(Application& app, int trapped, Trap trap) {
  const std::array totals{app.sc.accumulator(), app.sc.accumulator(), app.sc.accumulator()};
  const auto stage = [&](const Pairs& pairs, int index) {
    return app.probes.add(counted(pairs, totals.at(static_cast<std::size_t>(index))),
                          "stage-" + std::to_string(index), index == trapped ? trap : Trap());
  };
  const Pairs first = sum_by_remainder(stage(ones(app.sc, kRows, 6), 0), 700).cache();
  const Pairs second = stage(sum_by_remainder(stage(first, 1), 70), 2);
  const TempDir dir;
  save(second, dir / "out");

  std::string text;
  for (const char part : std::string("0123")) text += read_file(dir / "out/part-0000" + part);
  EXPECT_EQ(std::ranges::count(text, '\n'), 70);
  for (int key = 0; key < 70; ++key)
    EXPECT_NE(text.find("(" + std::to_string(key) + ",200)\n"), std::string::npos);
  EXPECT_EQ(count_files(dir.path(), ""), 6);  // The folder, its parts and _SUCCESS.
  for (const auto& total : totals) EXPECT_EQ(total.value(), kRows);
  EXPECT_EQ(sorted(first), even_sums(700));
  for (const auto& total : totals) EXPECT_EQ(total.value(), kRows);
}

class KillInStage : public testing::TestWithParam<int> {};

TEST_P(KillInStage, ChangesNeitherOutputNorAccumulators) {
  for (const Trap trap : {Trap{kill, 0, start}, Trap{kill, 1, first_batch, 2}, Trap{kill, 3, end},
                          Trap{kill_all, 3}}) {
    SCOPED_TRACE(testing::Message() << trap.partition << " " << static_cast<int>(trap.action));
    Application app(kProcesses);
    app.await_executors(2);
    run_three_stages(app, GetParam(), trap);
    EXPECT_TRUE(app.probes.sprung("stage-" + std::to_string(GetParam())));
  }
}

INSTANTIATE_TEST_SUITE_P(Stages, KillInStage, testing::Range(0, 3));

// Traps spring only in users' functions. These kills also meet commits, fetches and messages.
TEST(Recovery, KillsAtRandomTimesChangeNothing) {
  std::mt19937 random(1);
  Application app(kProcesses);
  std::chrono::duration<double> span{};
  for (int round = 0; round < 12; ++round) {
    app.await_executors(2);
    const pid_t victim = app.probes.visits("all").back().process;
    const auto started = std::chrono::steady_clock::now();
    const std::jthread killer([&, delay = span * std::uniform_real_distribution()(random)] {
      // The random moment of the kill is what this tests.
      std::this_thread::sleep_for(delay);
      if (round > 0) kill_executor(victim);
    });
    run_three_stages(app, 0, {});
    if (round == 0) span = std::chrono::steady_clock::now() - started;
  }
}

TEST(Recovery, OnlyLostWorkIsRedoneAndTheExecutorIsReplaced) {
  Application app(kProcesses);
  app.await_executors(2);
  const Pairs sums = sum_by_remainder(app.probes.add(ones(app.sc, kRows, 8), "map"), 70);
  for (int job = 0; job < 2; ++job) EXPECT_EQ(sorted(sums), even_sums(70));
  const std::vector<Visit> before = app.probes.visits("map");
  EXPECT_EQ(before.size(), 8);
  kill_executor(before[0].process);
  EXPECT_EQ(sorted(sums), even_sums(70));
  EXPECT_EQ(std::ssize(app.probes.visits("map")),
            8 + std::ranges::count(before, before[0].process, &Visit::process));
  app.await_executors(2);
}

// One task lists more partitions than an answer holds, reads a shuffle twice, and passes its end.
TEST(Recovery, ATaskOfManyPartitionsReadsEachOnceBeforeAndAfterALoss) {
  Application app("local[1]");
  const Pairs many = ones(app.sc, kRows, 3).reduce_by_key(std::plus<>(), 150);
  const Pairs few = ones(app.sc, kRows, 3).reduce_by_key(std::plus<>(), 5);
  const Pairs twice = many.join(many).map_values(
      [](const std::pair<std::int64_t, std::int64_t>& both) { return both.first + both.second; });
  std::vector<Pair> expected = even_sums(70);
  for (Pair& sum : expected) sum.second *= 3;
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(sorted(sum_by_remainder(few.union_with(twice), 70)), expected);
    EXPECT_EQ(sorted(sum_by_remainder(twice.union_with(few), 70)), expected);
    for (const auto& file : files_named(app.scratch.path(), "shuffle_")) {
      std::error_code ignored;  // The executor removes the shuffles of the sums too.
      if (is_regular_file(file, ignored)) remove(file, ignored);
    }
  }
}

TEST(Recovery, AHundredDeletedOutputsTakeOneRerun) {
  Application app("local[1]", Conf().set("spark.faro.shuffle.groupMapTasks", "false"));
  const Pairs sums = sum_by_remainder(app.probes.add(ones(app.sc, kRows, 100), "map"), 70);
  sums.count();
  for (const auto& file : files_named(app.scratch.path(), "shuffle_")) {
    if (is_regular_file(file)) remove(file);
  }
  EXPECT_EQ(sorted(app.probes.add(sums, "reader")), even_sums(70));
  EXPECT_EQ(app.probes.visits("map").size(), 200);
  EXPECT_EQ(app.probes.visits("reader").size(), 4 + 1);
}

void read_without_the_first_executor(const Compute& compute, Sink& out) {
  std::error_code ignored;  // The executor removes a lost output too.
  for (const auto& file : files_named(std::string(as_text(compute.arguments()[0])), "shuffle_")) {
    if (file.string().find("/executor-0/") != std::string::npos && is_regular_file(file, ignored))
      remove(file, ignored);
  }
  compute.read(out);
}

TEST(Recovery, AJobOutlivesAnExecutorThatServesNothing) {
  Application app("local-cluster[3,1,256]", Conf().set("spark.stage.maxConsecutiveAttempts", "2"));
  app.await_executors(3);
  const Pairs sums = sum_by_remainder(ones(app.sc, kRows, 9), 70);
  const Code reader{function_id<read_without_the_first_executor>(),
                    {to_bytes(as_bytes(app.scratch.path()))}};
  const Pairs read(app.sc, app.sc.new_child(sums.node(), "reader", reader));
  EXPECT_EQ(sorted(read.coalesce(1)), even_sums(70));
}

TEST(Recovery, RepartitionNeitherLosesNorRepeatsARow) {
  for (const Trap::Action action : {kill, kill_all}) {
    Application app(kProcesses);
    app.await_executors(2);
    const Pairs spread = ones(app.sc, kRows, 6).repartition(5).repartition(7);
    EXPECT_EQ(sorted(app.probes.add(spread, "last", {action, 5})), even_sums(kRows));
    EXPECT_TRUE(app.probes.sprung("last"));
  }
}

TEST(Recovery, ARerunWithOtherRowsReplacesAllThatWasMadeFromTheOldOnes) {
  for (const bool in_last_stage : {true, false}) {
    Application app(kProcesses);
    app.await_executors(2);
    const auto total = app.sc.accumulator();
    const Pairs random = sum_by_remainder(with_random_keys(ones(app.sc, kRows, 6)), 1000);
    const Pairs cached = counted(random, total).cache();
    Pairs last = app.probes.add(cached, "reader", {kill_all, 3});
    if (!in_last_stage) last = sum_by_remainder(last, 10);
    EXPECT_EQ(sum_of_values(last), kRows);
    EXPECT_TRUE(app.probes.sprung("reader"));
    EXPECT_EQ(total.value(), kRows);
    EXPECT_EQ(sum_of_values(cached), kRows);
  }
}

TEST(Recovery, BlocksThatOutliveTheRowsThatTheyCameFromAreDropped) {
  Application app(kProcesses);
  app.await_executors(2);
  const Pairs random = app.probes.add(with_random_keys(ones(app.sc, kRows, 6)), "random");
  const Pairs cached = app.probes.add(sum_by_remainder(random, 1000), "sums").cache();
  EXPECT_EQ(sum_of_values(cached), kRows);
  kill_executor(app.probes.visits("sums").at(0).process);
  EXPECT_EQ(sum_of_values(cached), kRows);
  EXPECT_GE(app.probes.visits("sums").size(), 8);
}

TEST(Recovery, ARerunWithOtherRowsFailsAJobWithSideEffects) {
  Application app(kProcesses);
  const auto run = [&](const Pairs& source, const std::string& name) {
    app.probes.add(sum_by_remainder(source, 1000), name, {kill_all, 3}).foreach ([](const Pair&) {
    });
  };
  const Pairs source = app.probes.add(ones(app.sc, kRows, 6), "source");
  run(source, "same");
  EXPECT_TRUE(fails_with(ErrorCode::failed, {"came out differently", "checkpoint"},
                         [&] { run(with_random_keys(source), "other"); }));
}

TEST(Recovery, OtherValuesAreNoticedEvenIfTheirTypeHasNoDescription) {
  struct Amount {
    std::int64_t cents;
  };
  Application app(kProcesses);
  const auto run = [&](const Pairs& source, const std::string& name) {
    const Pairs sums =
        source.map([](const Pair& pair) { return std::pair(pair.second, Amount{pair.first}); })
            .aggregate_by_key(
                std::int64_t{0}, [](std::int64_t sum, Amount more) { return sum + more.cents; },
                std::plus<>(), 4);
    app.probes.add(sums, name, {kill_all, 3}).foreach ([](const Pair&) {});
  };
  const Pairs source = app.probes.add(ones(app.sc, kRows, 6), "source");
  run(source, "same");
  EXPECT_TRUE(fails_with(ErrorCode::failed, {"came out differently"},
                         [&] { run(with_random_keys(source), "other"); }));
}

TEST(Recovery, ARerunWithOtherRowsFailsWhatTakesSeveralJobs) {
  Application app(kProcesses);
  const Pairs source = app.probes.add(ones(app.sc, kRows, 6), "source");
  const auto trapped = [&](const Pairs& pairs, const std::string& name) {
    return app.probes.add(sum_by_remainder(pairs, 1000), name, {kill_all, 3});
  };
  const auto iterate = [](const Pairs& pairs) {
    std::int64_t sum = 0;
    for (const Pair& pair : pairs.to_local_iterator()) sum += pair.second;
    return sum;
  };
  EXPECT_EQ(iterate(trapped(source, "same")), kRows);
  EXPECT_TRUE(fails_with(ErrorCode::failed, {"came out differently", "already given"},
                         [&] { iterate(trapped(with_random_keys(source), "iterated")); }));
  EXPECT_TRUE(fails_with(ErrorCode::failed, {"came out differently", "already given"},
                         [&] { trapped(with_random_keys(source), "taken").take(1000); }));
}

TEST(Recovery, IndexesNeitherRepeatNorSkipWhenTheirInputChanges) {
  static std::int64_t left_out = 0;
  left_out = 0;
  Application app(kThreads);
  const auto indexed = ones(app.sc, 5, 2)
                           .filter([](const Pair& pair) { return pair.first != left_out; })
                           .zip_with_index();
  EXPECT_EQ(indexed.count(), 4);
  left_out = 4;
  EXPECT_TRUE(fails_with(ErrorCode::failed, {"zip_with_index counted"}, [&] { indexed.count(); }));
}

TEST(Recovery, TakeSampleFailsIfItsInputChangesAfterItWasCounted) {
  static bool later = false;
  Application app(kThreads);
  for (const std::int64_t size : {9, 11}) {
    later = false;
    const Pairs changing = ones(app.sc, 11, 1).filter([size](const Pair& pair) {
      const bool kept = pair.first < (later ? size : 10);
      later |= pair.first == 10;
      return kept;
    });
    EXPECT_TRUE(fails_with(ErrorCode::failed, {"take_sample counted"},
                           [&] { changing.take_sample(false, 11); }));
    EXPECT_EQ(std::ssize(changing.take_sample(false, 11)), size);
  }
}

TEST(Recovery, AHungExecutorIsReplaced) {
  Application app(kProcesses, Conf().set("spark.storage.blockManagerHeartbeatTimeoutMs", "1500ms"));
  app.await_executors(2);
  run_three_stages(app, 1, {freeze, 1});
  const std::vector<Visit> visits = app.probes.visits("stage-1");
  EXPECT_FALSE(is_running(std::ranges::find(visits, 1, &Visit::partition)->process));
}

TEST(Recovery, SpeculationOvertakesASlowTask) {
  Application app(kProcesses,
                  Conf().set("spark.speculation", "true").set("spark.speculation.quantile", "0.5"));
  app.await_executors(2);
  run_three_stages(app, 0, {wait, 1, end});
  EXPECT_TRUE(app.probes.sprung("stage-0"));
}

TEST(Recovery, ATaskThatKeepsKillingItsExecutorStopsOnlyItsJob) {
  Application app(kProcesses, Conf().set("spark.task.maxFailures", "2"));
  const Pairs deadly = app.probes.add(ones(app.sc, 10, 1), "deadly", {kill, 0, start, 100});
  EXPECT_TRUE(
      fails_with(ErrorCode::failed, {"tried 2 times", "signal 9"}, [&] { deadly.count(); }));
  EXPECT_EQ(ones(app.sc, 10, 2).count(), 10);
}

class Jobs : public testing::TestWithParam<std::string> {};

TEST_P(Jobs, ATaskThatKeepsFailingStopsTheJobWithItsOwnError) {
  Application app(GetParam(), Conf().set("spark.task.maxFailures", "3"));
  const Pairs failing = app.probes.add(ones(app.sc, 10, 3), "failing", {fail, 1, start, 100});
  EXPECT_TRUE(fails_with(ErrorCode::failed, {"partition 1", "tried 3 times", "the trap has sprung"},
                         [&] { sum_by_remainder(failing, 2).count(); }));
  EXPECT_EQ(std::ranges::count(app.probes.visits("failing"), 1, &Visit::partition), 3);
}

TEST_P(Jobs, GetTheSlicesThatTheyRead) {
  Application app(GetParam());
  const std::vector<Pair> rows = even_sums(kRows);
  const Pairs slices = app.sc.parallelize(rows, 7);
  std::vector<Pair> iterated;
  for (const Pair& pair : slices.coalesce(3).to_local_iterator()) iterated.push_back(pair);
  EXPECT_EQ(iterated, rows);
  EXPECT_EQ(sorted(sum_by_remainder(slices, 70)), even_sums(70));
}

TEST_P(Jobs, SeveralThreadsShareOneShuffle) {
  Application app(GetParam());
  const Pairs sums = sum_by_remainder(app.probes.add(ones(app.sc, kRows, 6), "map"), 700);
  std::vector<std::jthread> threads;
  for (const std::int64_t divisor : {7, 10, 35, 70}) {
    threads.emplace_back([&, divisor] {
      for (int job = 0; job < 5; ++job)
        EXPECT_EQ(sorted(sum_by_remainder(sums, divisor).cache()), even_sums(divisor));
    });
  }
  threads.clear();
  EXPECT_EQ(app.probes.visits("map").size(), 6);
}

TEST_P(Jobs, AreCancelledByGroupOrAllAtOnce) {
  Application app(GetParam());
  const auto start_job = [&](const std::string& group) {
    auto job = std::async(std::launch::async, [&app, group] {
      app.sc.set_job_group(group);
      return app.probes.add(ones(app.sc, 10, 1), group, {wait}).count();
    });
    EXPECT_TRUE(eventually([&] { return app.probes.sprung(group); }));
    return job;
  };
  auto first = start_job("first");
  auto second = start_job("second");
  app.sc.cancel_job_group("first");
  EXPECT_TRUE(fails_with(ErrorCode::cancelled, {"first"}, [&] { first.get(); }));
  auto third = start_job("third");  // On the core that the first has given back.
  app.probes.release("second");
  EXPECT_EQ(second.get(), 10);
  app.sc.cancel_all_jobs();
  EXPECT_TRUE(fails_with(ErrorCode::cancelled, {"cancelled"}, [&] { third.get(); }));
  EXPECT_EQ(ones(app.sc, 10, 2).count(), 10);
}

INSTANTIATE_TEST_SUITE_P(Masters, Jobs, testing::Values(kThreads, kProcesses), master_name);

}  // namespace
}  // namespace faro::test::traps
