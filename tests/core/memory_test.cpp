// The memory cap with large records and many threads, and work that must not grow with a square.

#include <gtest/gtest.h>

#include <atomic>
#include <set>

#include "application.h"
#include "faro/faro.h"
#include "support/errors.h"
#include "support/eventually.h"

namespace faro::test {
namespace {

using Number = std::int64_t;
using Pair = std::pair<Number, Number>;

Conf capped(const char* size, const char* master = "local") {
  return Conf().set("spark.executor.memory", size).set("spark.master", master);
}

Rdd<Pair> pairs_of(Context& sc, Number count, Number keys) {
  return sc.parallelize(Numbers{count}, 1).flat_map<Pair>([keys](Number end, auto& emit) {
    for (Number i = 0; i < end; ++i) emit(i % keys, i);
  });
}

struct Sketch {
  Bytes cells;
  std::shared_ptr<int> token;  // Its count says how many are alive.
};
FARO_RECORD(Sketch, "test.Sketch", cells, FARO_TRANSIENT(token));

constexpr std::size_t kSketchSize = 256 * kKiB;

// The most memory that sketches took at once, if each has its size from its value number `from`.
std::size_t most_sketch_bytes(const Sketch& zero, Number from) {
  constexpr Number kKeys = 200;
  static const auto token = std::make_shared<int>();
  static long most = 0;
  most = 0;
  Application application(capped("16m"));
  const auto add = [from](Sketch sketch, Number value) {
    if (value / kKeys < from) return sketch;
    sketch.cells.resize(kSketchSize);
    sketch.token = token;
    most = std::max(most, token.use_count());
    return sketch;
  };
  const auto merge = [](const Sketch&, const Sketch& later) { return later; };
  EXPECT_EQ(pairs_of(application.context(), (from + 1) * kKeys, kKeys)
                .aggregate_by_key(zero, add, merge)
                .count(),
            kKeys);
  return static_cast<std::size_t>(most) * kSketchSize;
}

TEST(Memory, ALargeZeroIsCountedBeforeTheNextKeyGetsOne) {
  EXPECT_LT(most_sketch_bytes({Bytes(kSketchSize)}, 0), 16 * kMiB);
}

TEST(Memory, AValueThatGrowsInAMergeIsMeasured) { EXPECT_LT(most_sketch_bytes({}, 1), 16 * kMiB); }

void compute_largest_batch(const Compute& compute, Sink&) {
  std::size_t most = 0;
  SinkOf measure([&](const Batch& batch) { most = std::max(most, batch.count); });
  compute.read(measure);
  compute.result().append_le(most);
}

template <class T>
std::size_t largest_batch(const Rdd<T>& rdd) {
  Context& sc = rdd.context();
  const auto last = sc.new_child(rdd.node(), "measure", {function_id<compute_largest_batch>()});
  return load_le<std::size_t>(sc.run_job(last).at(0).data());
}

TEST(Memory, BatchesAreBoundedByBytes) {
  Application application;
  Context& sc = application.context();
  Rows large;
  for (const Number i : range(20)) large.emplace_back(std::to_string(i).append(100'000, '.'), i);
  const Rdd<Row> views = rdd_of(sc, large, 1);
  EXPECT_LE(largest_batch(sc.parallelize(large, 1)), 3);
  EXPECT_LE(largest_batch(views.sort_by_key(true, 1)), 3);
  EXPECT_LE(largest_batch(views.reduce_by_key(std::plus<>(), 1)), 3);
  EXPECT_LE(largest_batch(views.sample(true, 50)), 3);
}

TEST(Memory, ALargeRecordIsPaidForBeforeItIsCopied) {
  Application application(capped("8m"));
  const auto large =
      pairs_of(application.context(), 1, 1).flat_map<Row>([](const Pair&, auto& emit) {
        emit(std::string(9 * kMiB, '.'), 0);
      });
  const auto placed = large.assume_partitioned_by(1);
  EXPECT_TRUE(fails_with(ErrorCode::out_of_memory, {"records to sort"},
                         [&] { placed.repartition_and_sort_within_partitions(1).count(); }));
  EXPECT_TRUE(fails_with(ErrorCode::out_of_memory, {"keys to combine"},
                         [&] { placed.reduce_by_key(std::plus<>()).count(); }));
  EXPECT_EQ(large.cache().count(), 1);
}

TEST(Memory, AGroupThatCannotBeOneRecordIsRefused) {
  Application application(capped("8m"));
  const auto groups = pairs_of(application.context(), 700'000, 1).group_by_key(1);
  EXPECT_TRUE(fails_with(ErrorCode::out_of_memory, {"a group of 700000 values", "flat_map_values"},
                         [&] { groups.partition_by(2).count(); }));
  const TempDir folder;
  groups.save_as_text_file(folder / "out");
  EXPECT_TRUE(read_file(folder / "out/part-00000").ends_with(", 699999])\n"));
}

std::atomic<int> holders = 0;

// Two tasks each hold some memory before they ask for the rest.
void compute_in_two_steps(const Compute& compute, Sink&) {
  Reservation memory(compute.scope().memory);
  memory.require(6 * kMiB, "the first step");
  ++holders;
  EXPECT_TRUE(eventually([] { return holders >= 2; }));
  memory.require(unship<std::size_t>(compute.arguments()[0], compute.plans()), "the second step");
}

std::size_t run_in_two_steps(Context& sc, std::size_t bytes) {
  holders = 0;
  return sc
      .run_job(
          sc.new_node("steps", 6, {function_id<compute_in_two_steps>(), {ship(bytes, sc.plans())}}))
      .size();
}

TEST(Memory, TasksTakeTurnsAndFailOnlyIfTheyDoNotFitAlone) {
  Application application(capped("16m", "local[6]"));
  EXPECT_EQ(run_in_two_steps(application.context(), 9 * kMiB), 6);
  EXPECT_EQ(run_in_two_steps(application.context(), 15 * kMiB), 6);
  EXPECT_TRUE(fails_with(ErrorCode::out_of_memory, {"the second step"},
                         [&] { run_in_two_steps(application.context(), 17 * kMiB); }));
}

TEST(Memory, FewerTasksRunWhileTheirRecordsAreLarge) {
  static std::atomic<int> running = 0;
  static std::atomic<bool> together = false;
  Application application(capped("32m", "local[4]"));
  const auto large =
      application.context().parallelize(range(8), 8).map([](Number) { return Bytes(4 * kMiB); });
  large.foreach ([](const Bytes& record) {
    if (++running > 1) together = true;
    EXPECT_EQ(std::ranges::count(record, 0), 4 * kMiB);
    --running;
  });
  EXPECT_FALSE(together);
}

TEST(Memory, ManyThreadsWriteManyPartitions) {
  Application application(
      capped("16m", "local[16]").set("spark.faro.shuffle.groupMapTasks", "false"));
  const auto pairs = application.context().parallelize(range(16), 16).map([](Number number) {
    return Pair(number, number);
  });
  EXPECT_EQ(pairs.partition_by(20'000).lookup(3), Numbers{3});
}

TEST(Growth, TheRowsThatMeetAGroupShareItsValues) {
  Application application(capped("1g"));
  Context& sc = application.context();
  static std::vector<Group<Number>> met;
  const auto groups = pairs_of(sc, 1000, 1).group_by_key(1);
  groups.join(pairs_of(sc, 50, 1)).foreach ([](const auto& row) {
    met.push_back(row.second.first);
  });
  std::set<const Number*> places;
  for (const Group<Number>& group : met) places.insert(&*group.begin());
  EXPECT_EQ(met.size(), 50);
  EXPECT_EQ(places.size(), 1);
  EXPECT_EQ(std::exchange(met, {}).back().to_vector(), range(1000));
}

TEST(Growth, ASubtractionKeepsAFrequentKeyOnce) {
  Application application(stingy());
  Context& sc = application.context();
  const auto left = pairs_of(sc, 200'000, 2).assume_partitioned_by(1);
  const auto right = pairs_of(sc, 200'000, 1).assume_partitioned_by(1);
  EXPECT_EQ(left.subtract_by_key(right).count(), 100'000);
  EXPECT_EQ(application.total("spills"), 0);
}

}  // namespace
}  // namespace faro::test
