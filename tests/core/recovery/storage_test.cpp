#include <algorithm>
#include <filesystem>
#include <fstream>
#include <future>
#include <map>
#include <numeric>
#include <thread>

#include "faro/faro.h"
#include "harness.h"
#include "support/errors.h"

namespace faro::test {
namespace {

namespace fs = std::filesystem;
using enum StorageLevel;

constexpr std::array kLevels{memory_only,           memory_and_disk,   memory_only_ser,
                             memory_and_disk_ser,   disk_only,         memory_only_2,
                             memory_and_disk_2,     memory_only_ser_2, disk_only_2,
                             memory_and_disk_ser_2, disk_only_3};

std::vector<Pair> expected_ones(std::int64_t count) {
  std::vector<Pair> pairs(static_cast<std::size_t>(count), {0, 1});
  for (std::int64_t key = 0; Pair & pair : pairs) pair.first = key++;
  return pairs;
}

void damage(const fs::path& file) {
  std::fstream(file, std::ios::in | std::ios::out).seekp(100) << "damage";
}

// A pool of 4.8 MiB, of which cached blocks keep half against tasks that can spill.
Conf small_memory() { return Conf().set("spark.executor.memory", "8m"); }
constexpr std::int64_t kPairsInMiB = kMiB / sizeof(Pair);

class Storage : public testing::TestWithParam<std::string> {};

TEST_P(Storage, EveryLevelComputesEachPartitionOnceUntilUnpersist) {
  Application app(GetParam());
  for (const StorageLevel level : kLevels) {
    const std::string name = "level-" + std::to_string(static_cast<int>(level));
    SCOPED_TRACE(name);
    const Pairs pairs = app.probes.add(ones(app.sc, 20'000, 3), name).persist(level);
    EXPECT_EQ(pairs.storage_level(), level);
    EXPECT_EQ(pairs.count(), 20'000);
    EXPECT_EQ(pairs.collect(), expected_ones(20'000));
    EXPECT_EQ(app.probes.visits(name).size(), 3);
    EXPECT_EQ(pairs.unpersist().count(), 20'000);
    EXPECT_EQ(app.probes.visits(name).size(), 6);
  }
}

TEST_P(Storage, KeepsWhatViewsPointTo) {
  const TempDir dir;
  std::vector<std::string> lines;
  std::string text;
  for (int line = 0; line < 30'000; ++line)
    text += lines.emplace_back("line " + std::to_string(line)) + "\n";
  Application app(GetParam());
  for (const StorageLevel level : {memory_only, memory_only_ser, disk_only}) {
    const auto cached = app.sc.text_file(dir.write("in", text)).persist(level);
    cached.count();
    fs::remove(dir / "in");
    EXPECT_EQ(cached.collect(), lines);
  }
}

TEST_P(Storage, KeepsSmallAndLargeGroups) {
  Application app(GetParam(), small_memory());
  const Pairs pairs = ones(app.sc, 3 * kPairsInMiB, 2).map([](const Pair& pair) {
    return Pair(pair.first < 10 ? pair.first : 10, pair.first);
  });
  for (const StorageLevel level : {memory_only, memory_and_disk_ser_2}) {
    const auto groups = pairs.group_by_key(2).persist(level);
    const Pairs sums = groups.map_values([](const Group<std::int64_t>& group) {
      return std::accumulate(group.begin(), group.end(), std::int64_t{0});
    });
    for (int pass = 0; pass < 2; ++pass)
      EXPECT_EQ(sum_of_values(sums), 3 * kPairsInMiB * (3 * kPairsInMiB - 1) / 2);
  }
}

TEST_P(Storage, CheckpointCutsTheLineageAndGoesWithItsRdd) {
  const TempDir dir;
  Application app(GetParam());
  {
    const Pairs sums =
        app.probes.add(sum_by_remainder(with_random_keys(ones(app.sc, 5000, 3)), 500), "sums");
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"set_checkpoint_dir"},
                           [&] { sums.checkpoint(); }));
    app.sc.set_checkpoint_dir(dir / "new");
    const std::vector<Pair> before = sorted(sums);
    EXPECT_TRUE(sums.checkpoint().is_checkpointed());
    EXPECT_TRUE(sums.node()->parents.empty());
    if (GetParam() == kProcesses) {
      for (const Visit visit : app.probes.visits("sums")) kill_executor(visit.process);
    }
    EXPECT_EQ(sorted(sums), before);
    EXPECT_EQ(app.probes.visits("sums").size(), 8);

    const fs::path part = files_named(dir.path(), "part-00001").at(0);
    damage(part);
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {part.string(), "damaged"}, [&] { sums.count(); }));
  }
  EXPECT_TRUE(eventually([&] { return fs::is_empty(dir / "new"); }));
}

TEST(Checkpoint, IsCompressedUnlessItsOwnSettingSaysNo) {
  const auto size_with = [](const Conf& conf) {
    const TempDir dir;
    Application app(kThreads, conf);
    app.sc.set_checkpoint_dir(dir.path());
    const Pairs pairs = ones(app.sc, 10'000, 1).checkpoint();
    EXPECT_EQ(pairs.collect(), expected_ones(10'000));
    return fs::file_size(files_named(dir.path(), "part-00000").at(0));
  };
  EXPECT_LT(size_with(Conf()), size_with(Conf().set("spark.checkpoint.compress", "false")));
}

TEST(Checkpoint, FreesTheLineageBeforeASort) {
  const TempDir dir;
  Application app(kThreads);
  app.sc.set_checkpoint_dir(dir.path());
  Pairs pairs = ones(app.sc, 100, 2);
  const std::weak_ptr<RddNode> source = pairs.node();
  pairs = pairs.sort_by_key().checkpoint();
  EXPECT_TRUE(eventually([&] { return source.expired(); }));
  EXPECT_EQ(sum_of_values(pairs), 100);
}

TEST(Checkpoint, LeavesARunningJobTheEarlierCheckpointThatItReads) {
  const TempDir dir;
  Application app(kThreads);
  app.sc.set_checkpoint_dir(dir.path());
  const Pairs pairs =
      app.probes.add(ones(app.sc, 100, 1).checkpoint(), "reader", {Trap::Action::wait});
  auto other = std::async(std::launch::async, [&] { return pairs.count(); });
  EXPECT_TRUE(eventually([&] { return app.probes.sprung("reader"); }));
  pairs.checkpoint();
  EXPECT_EQ(pairs.count(), 100);
  app.probes.release("reader");
  EXPECT_EQ(other.get(), 100);
  EXPECT_TRUE(eventually([&] { return count_files(dir.path(), "faro-rdd-") == 1; }));
}

TEST(Checkpoint, OutdatesTheBlockOfAnAttemptThatLost) {
  const TempDir dir;
  Application app(kProcesses, Conf().set("spark.speculation", "true"));
  app.sc.set_checkpoint_dir(dir.path());
  app.await_executors(2);
  const Pairs pairs = app.probes.add(with_random_keys(ones(app.sc, 200, 2)), "random",
                                     {Trap::Action::hang, 0, Trap::Moment::end});
  const std::vector<Pair> settled = pairs.cache().checkpoint().collect();
  app.probes.release("random");
  app.await_executors(2);
  kill_executor(app.probes.visits("random").back().process);
  EXPECT_EQ(pairs.collect(), settled);
}

TEST_P(Storage, ADamagedBlockIsComputedAgainAndIsNoFailure) {
  // The larger value is no longer sent once its function's result is cached.
  for (const std::size_t size : {kKiB, kMiB}) {
    constexpr std::int64_t kCount = 60'000;
    Application app(GetParam(), Conf().set("spark.task.maxFailures", "1"));
    const Pairs input =
        app.sc.parallelize(expected_ones(kCount), 3)
            .filter([](const Pair&, const std::string& text) { return !text.empty(); },
                    std::string(size, 'x'));
    const Pairs pairs = app.probes.add(input, "source").persist(disk_only);
    pairs.count();
    damage(files_named(app.scratch.path(), "rdd_").at(0));
    EXPECT_EQ(pairs.collect(), expected_ones(kCount));
    const std::size_t visits = app.probes.visits("source").size();
    EXPECT_EQ(visits, size == kKiB ? 4 : 5);
    EXPECT_EQ(pairs.collect(), expected_ones(kCount));
    EXPECT_EQ(app.probes.visits("source").size(), visits);
  }
}

INSTANTIATE_TEST_SUITE_P(Masters, Storage, testing::Values(kThreads, kProcesses), master_name);

TEST(Cache, RefusesASecondLevel) {
  Application app(kThreads);
  const Pairs pairs = ones(app.sc, 10, 1).cache().cache();
  EXPECT_TRUE(
      fails_with(ErrorCode::invalid_argument, {"unpersist"}, [&] { pairs.persist(disk_only); }));
  EXPECT_EQ(pairs.unpersist().persist(disk_only).count(), 10);
}

TEST(Cache, WorksWithEverySerializerAndCompresses) {
  for (const char* serializer : {"java", "kryo", "packed"}) {
    std::vector<std::uintmax_t> sizes;
    for (const char* compress : {"false", "true"}) {
      Application app(
          kThreads, Conf().set("spark.serializer", serializer).set("spark.rdd.compress", compress));
      const Pairs pairs = ones(app.sc, 10'000, 1).persist(disk_only);
      pairs.count();
      EXPECT_EQ(pairs.collect(), expected_ones(10'000));
      sizes.push_back(fs::file_size(files_named(app.scratch.path(), "rdd_").at(0)));
    }
    EXPECT_LT(sizes[1], sizes[0]) << serializer;
  }
}

TEST(Cache, FilesGoWithTheLastHandle) {
  Application app(kThreads);
  std::optional<Pairs> child = app.probes.add(ones(app.sc, 100, 3).persist(disk_only), "child");
  child->count();
  EXPECT_EQ(count_files(app.scratch.path(), "rdd_"), 3);
  child.reset();
  EXPECT_TRUE(eventually([&] { return count_files(app.scratch.path(), "rdd_") == 0; }));
}

TEST(Cache, KeepsWhatFitsAndComputesOrSpillsTheRest) {
  for (const StorageLevel level :
       {memory_only, memory_only_ser, memory_and_disk, memory_and_disk_ser}) {
    SCOPED_TRACE(static_cast<int>(level));
    Application app("local[1]", small_memory());
    const Pairs pairs = app.probes.add(ones(app.sc, 10 * kPairsInMiB, 20), "source").persist(level);
    pairs.count();
    const std::size_t files = count_files(app.scratch.path(), "rdd_");
    EXPECT_EQ(sorted(sum_by_remainder(pairs, 2)),
              (std::vector<Pair>{{0, 5 * kPairsInMiB}, {1, 5 * kPairsInMiB}}));
    const std::size_t recomputed = app.probes.visits("source").size() - 20;
    EXPECT_EQ(uses_disk(level) ? recomputed : files, 0);
    // The pool holds nine partitions of half a MiB at most.
    const std::size_t not_in_memory = uses_disk(level) ? files : recomputed;
    EXPECT_GE(not_in_memory, 11);
    EXPECT_LE(not_in_memory, 17);
  }
}

TEST(Cache, TheRddThatWasUsedLeastRecentlyGivesWay) {
  for (const StorageLevel level : {memory_only_ser, memory_and_disk}) {
    Application app("local[1]", small_memory());
    const auto cached = [&](const std::string& name) {
      Pairs pairs = app.probes.add(ones(app.sc, 7 * kPairsInMiB / 4, 8), name).persist(level);
      pairs.count();
      return pairs;
    };
    const Pairs used = cached("used");
    const Pairs unused = cached("unused");
    used.count();
    EXPECT_EQ(count_files(app.scratch.path(), "rdd_"), 0);
    const Pairs late = cached("late");
    for (const Pairs& pairs : {late, used, unused}) EXPECT_EQ(pairs.count(), 7 * kPairsInMiB / 4);
    EXPECT_EQ(app.probes.visits("late").size(), 8);
    EXPECT_EQ(app.probes.visits("used").size(), 8);
    EXPECT_EQ(app.probes.visits("unused").size() > 8, !uses_disk(level));
    EXPECT_EQ(count_files(app.scratch.path(), "rdd_") > 0, uses_disk(level));
  }
}

TEST(Cache, GivesWayToATaskThatCannotSpill) {
  Application app("local[1]", small_memory());
  const Pairs pairs =
      app.probes.add(ones(app.sc, 4 * kPairsInMiB, 16), "source").persist(memory_only_ser);
  pairs.count();
  EXPECT_EQ(sum_of_values(ones(app.sc, 6 * kPairsInMiB, 1)), 6 * kPairsInMiB);
  EXPECT_EQ(pairs.count(), 4 * kPairsInMiB);
  EXPECT_GE(app.probes.visits("source").size(), 16 + 8);
}

TEST(Cache, TasksRunWhereTheirBlocksAre) {
  Application app(kProcesses, Conf().set("spark.locality.wait", "60s"));
  app.await_executors(2);
  const Pairs pairs = app.probes.add(ones(app.sc, 800, 8), "source").cache();
  pairs.count();
  EXPECT_EQ(sum_of_values(sum_by_remainder(app.probes.add(pairs, "reader"), 3)), 800);
  std::map<std::uint32_t, pid_t> holders;
  for (const Visit visit : app.probes.visits("source")) holders[visit.partition] = visit.process;
  for (const Visit visit : app.probes.visits("reader"))
    EXPECT_EQ(visit.process, holders.at(visit.partition));
}

TEST(Cache, AnotherExecutorFetchesABlockWhoseHolderIsBusy) {
  for (const StorageLevel level : {memory_only, disk_only}) {
    Application app(kProcesses, Conf().set("spark.locality.wait", "0"));
    app.await_executors(2);
    const Pairs pairs = app.probes.add(ones(app.sc, 80'000, 8), "source").persist(level);
    pairs.count();
    for (const Visit first : app.probes.visits("source")) {
      const std::string name = "reader-" + std::to_string(first.partition);
      const Pairs reader = app.probes.add(pairs, name, {Trap::Action::wait, first.partition});
      std::jthread releaser([&] {
        EXPECT_TRUE(eventually([&] { return app.probes.visits(name).size() == 8; }));
        app.probes.release(name);
      });
      EXPECT_EQ(reader.collect(), expected_ones(80'000));
      if (first.partition > 1) break;
    }
    EXPECT_EQ(app.probes.visits("source").size(), 8);
  }
}

TEST(Cache, OnlyTheBlocksOfALostExecutorAreComputedAgain) {
  Application app(kProcesses);
  app.await_executors(2);
  const Pairs pairs = app.probes.add(ones(app.sc, 800, 8), "source").cache();
  pairs.count();
  const std::vector<Visit> before = app.probes.visits("source");
  kill_executor(before[0].process);
  EXPECT_EQ(pairs.collect(), expected_ones(800));
  EXPECT_EQ(std::ssize(app.probes.visits("source")),
            8 + std::ranges::count(before, before[0].process, &Visit::process));
}

TEST(Cache, ReplicasOutliveOneExecutorAfterAnother) {
  for (const StorageLevel level : {memory_only_2, memory_and_disk_ser_2, disk_only_2}) {
    Application app(kProcesses);
    app.await_executors(2);
    const Pairs pairs = app.probes.add(ones(app.sc, 20'000, 2), "source").persist(level);
    pairs.count();
    for (const Visit visit : app.probes.visits("source")) {
      kill_executor(visit.process);
      EXPECT_EQ(pairs.collect(), expected_ones(20'000));
      app.await_executors(2);
    }
    EXPECT_EQ(app.probes.visits("source").size(), 2);
  }
}

}  // namespace
}  // namespace faro::test
