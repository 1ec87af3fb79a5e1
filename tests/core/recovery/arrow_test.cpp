#include "faro/shuffle/arrow.h"
#include "faro/faro.h"
#include "faro/shuffle/detail/arrow_abi.h"
#include "harness.h"
#include "support/errors.h"

namespace faro::test::arrow_shuffles {
namespace {

constexpr std::int64_t kKeys = 12'000;
constexpr std::uint32_t kReducers = 5;
constexpr ArrowSchema kLongs{.format = "l", .release = [](ArrowSchema*) {}};

void write_keys(const Compute& task, Sink&) {
  SinkOf pairs([&](const Batch& batch) {
    std::vector<std::int64_t> keys;
    std::vector<std::uint32_t> partitions;
    for (const Pair& pair : batch.as<Pair>()) {
      keys.push_back(pair.first);
      partitions.push_back(static_cast<std::uint32_t>(pair.first) % kReducers);
    }
    std::array<const void*, 2> buffers{nullptr, keys.data()};
    task.arrow_writer(kLongs).write({.length = std::ssize(keys),
                                     .n_buffers = 2,
                                     .buffers = buffers.data(),
                                     .release = [](ArrowArray*) {}},
                                    partitions.data());
  });
  task.read(pairs);
}

// Gives each key with the partition that it came from.
void read_keys(const Compute& task, Sink& out) {
  ShuffleRange range;
  copy_bytes(&range, task.partition_argument().data(), sizeof range);
  ArrowReader reader = task.read_arrow(0, range, kLongs);
  Emit<Pair> emit(out, task.scope().cancel);
  for (ArrowArray array{}; const auto partition = reader.next(array); array.release(&array)) {
    for (const std::int64_t key :
         std::span(static_cast<const std::int64_t*>(array.buffers[1]), array.length))
      emit(key, *partition);
  }
  emit.flush();
}

std::shared_ptr<Shuffle> shuffle_of(const Pairs& pairs,
                                    FunctionId write = function_id<write_keys>()) {
  return pairs.context().new_shuffle(pairs.context().new_child(pairs.node(), "write", {write}),
                                     kReducers);
}

/// It has a partition for each range.
Pairs reader_of(Context& sc, const std::shared_ptr<Shuffle>& shuffle,
                const std::vector<ShuffleRange>& ranges,
                FunctionId read = function_id<read_keys>()) {
  std::vector<Bytes> arguments;
  arguments.reserve(ranges.size());
  for (const ShuffleRange& range : ranges)
    arguments.push_back(to_bytes({reinterpret_cast<const std::uint8_t*>(&range), sizeof range}));
  const auto node = sc.new_node("read", ranges.size(), {read, {}, by_partition(arguments)});
  node->shuffles = {shuffle};
  return {sc, node};
}

std::vector<Pair> keys_by_remainder() {
  std::vector<Pair> pairs;
  pairs.reserve(kKeys);
  for (std::int64_t key = 0; key < kKeys; ++key) pairs.emplace_back(key, key % kReducers);
  return pairs;
}

// As a planner would: two partitions together, and one split by its maps.
const std::vector<ShuffleRange> kRanges{{0, 2}, {2, 1, {0, 1}}, {2, 1, {1}}, {3, 2}};

TEST(ArrowShuffle, AMapStageRunsAloneAndItsRangesSurviveAKilledExecutor) {
  Application app(kProcesses);
  app.await_executors(2);
  const auto shuffle = shuffle_of(app.probes.add(ones(app.sc, kKeys, 8), "map"));
  const std::vector<MapStatus> statuses = app.sc.run_map_stage(shuffle);
  ASSERT_GT(statuses.size(), 1U);
  std::uint64_t rows = 0;
  for (const MapStatus& status : statuses) {
    rows += status.rows;
    for (std::uint32_t partition = 0; partition < kReducers; ++partition)
      EXPECT_GT(status.sizes.at(partition), 0U);
  }
  EXPECT_EQ(rows, kKeys);

  const Pairs keys = reader_of(app.sc, shuffle, kRanges);
  EXPECT_EQ(sorted(keys), keys_by_remainder());
  EXPECT_EQ(app.probes.visits("map").size(), 8U);
  EXPECT_EQ(sorted(app.probes.add(keys, "reduce",
                                  {Trap::Action::kill_all, 3, Trap::Moment::first_batch})),
            keys_by_remainder());
  EXPECT_TRUE(app.probes.sprung("reduce"));
  EXPECT_GT(app.probes.visits("map").size(), 8U);
}

// Without the row checksum, the early reducers would keep rows that the late ones get again.
TEST(ArrowShuffle, AMapThatGivesOtherRowsTheSecondTimeMakesAllReadersRunAgain) {
  Application app(kProcesses);
  app.await_executors(2);
  const Pairs keys = reader_of(app.sc, shuffle_of(with_random_keys(ones(app.sc, kKeys, 8))),
                               {{0, 1}, {1, 1}, {2, 1}, {3, 1}, {4, 1}});
  const std::vector<Pair> during =
      sorted(app.probes.add(keys, "reduce", {Trap::Action::kill_all, 4}));
  EXPECT_TRUE(app.probes.sprung("reduce"));
  EXPECT_EQ(during.size(), kKeys);
  EXPECT_TRUE(during == sorted(keys));
}

void write_digits(const Compute& task, Sink&) {
  SinkOf pairs([&](const Batch& batch) {
    for (const Pair& pair : batch.as<Pair>())
      task.row_writer().write_alone(static_cast<std::uint32_t>(pair.first) % kReducers,
                                    as_bytes(std::to_string(pair.first)));
  });
  task.read(pairs);
}

void read_digits(const Compute& task, Sink& out) {
  ShuffleRange range;
  copy_bytes(&range, task.partition_argument().data(), sizeof range);
  RowReader reader = task.read_rows(0, range);
  Emit<Pair> emit(out, task.scope().cancel);
  while (const auto chunk = reader.next())
    emit(std::stol(std::string(as_text(chunk->data()))), chunk->partition());
  emit.flush();
}

TEST(ByteShuffle, RowsComeBackAndAWrongReaderIsRefused) {
  for (const char* master : {kThreads, kProcesses}) {
    Application app(master);
    const auto shuffle = shuffle_of(ones(app.sc, kKeys, 8), function_id<write_digits>());
    const auto read = [&](const std::vector<ShuffleRange>& ranges) {
      return sorted(reader_of(app.sc, shuffle, ranges, function_id<read_digits>()));
    };
    EXPECT_EQ(read(kRanges), keys_by_remainder());
    constexpr ErrorCode kWrong = ErrorCode::invalid_argument;
    EXPECT_TRUE(fails_with(kWrong, {"no partition 5"}, [&] { read({{4, 2}}); }));
    EXPECT_TRUE(fails_with(kWrong, {"no map 99"}, [&] { read({{0, 1, {0, 100}}}); }));
    EXPECT_TRUE(fails_with(kWrong, {"FARO_FORMAT_ROWS"},
                           [&] { sorted(reader_of(app.sc, shuffle, kRanges)); }));
    EXPECT_TRUE(fails_with(kWrong, {"new_shuffle"}, [&] {
      app.sc.run_job(
          app.sc.new_child(ones(app.sc, 1, 1).node(), "stray", {function_id<write_digits>()}));
    }));
  }
}

TEST(ByteShuffle, MayHaveNoRowsOrNoMaps) {
  Application app(kThreads);
  for (const auto& shuffle : {shuffle_of(ones(app.sc, 0, 3)),
                              app.sc.new_shuffle(app.sc.new_node("none", 0, {}), kReducers)}) {
    for (const MapStatus& status : app.sc.run_map_stage(shuffle)) EXPECT_EQ(status.rows, 0U);
    EXPECT_EQ(sorted(reader_of(app.sc, shuffle, {{0, kReducers}})).size(), 0U);
  }
}

}  // namespace

}  // namespace faro::test::arrow_shuffles
