#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <numeric>
#include <set>

#include "faro/faro.h"
#include "harness.h"
#include "support/errors.h"

namespace faro::test {

/// Knows which of the copies that its process has decoded it is.
struct Table {
  std::string text;
  std::int64_t copy = 0;
};

struct Largest {
  std::int64_t value = 0;
  void add(std::int64_t other) { value = std::max(value, other); }
  void merge(const Largest& other) { add(other.value); }
};
FARO_RECORD(Largest, "faro.test.Largest", value);

}  // namespace faro::test

template <>
struct faro::Describe<faro::test::Table> {
  using StandIn = std::string;
  static StandIn to(const test::Table& table) { return table.text; }
  static test::Table from(StandIn text) {
    static std::atomic<std::int64_t> copies = 0;
    return {std::move(text), ++copies};
  }
};

namespace faro::test {
namespace {

class Shared : public testing::TestWithParam<std::string> {};

TEST_P(Shared, ABroadcastIsFetchedOncePerExecutor) {
  Application app(GetParam() == kThreads ? kThreads : "local-cluster[2,2,256]");
  if (GetParam() == kProcesses) app.await_executors(2);
  constexpr std::size_t kSize = 9 * kMiB;  // It comes in several pieces.
  const Broadcast<Table> table = app.sc.broadcast(Table{std::string(kSize, 'a') + "z"});
  const Pairs copies = ones(app.sc, 64, 16).map([table](const Pair&) {
    if (table->text.size() != kSize + 1 || table->text.back() != 'z')
      throw std::runtime_error("the table is wrong");
    return Pair(getpid(), table->copy);
  });
  std::map<std::int64_t, std::set<std::int64_t>> by_process;
  const auto most_copies_after_a_job = [&] {
    std::size_t most = 0;
    for (const auto& [process, copy] : sorted(copies)) by_process[process].insert(copy);
    for (const auto& [process, seen] : by_process) most = std::max(most, seen.size());
    return most;
  };
  EXPECT_EQ(most_copies_after_a_job(), 1);
  EXPECT_EQ(most_copies_after_a_job(), 1);
  table.unpersist();
  EXPECT_EQ(most_copies_after_a_job(), 2);
  EXPECT_EQ(table->text.size(), kSize + 1);

  table.destroy();
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"destroy"}, [&] { copies.count(); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"destroy"}, [&] { table.value(); }));
}

TEST_P(Shared, AFunctionCannotHideThatABroadcastIsMissing) {
  Application app(GetParam());
  const Broadcast<Table> table = app.sc.broadcast(Table{"7"});
  const Pairs parsed = ones(app.sc, 10, 2).map([table](const Pair& pair) {
    try {
      return Pair(pair.first, std::stoi(table->text));
    } catch (const std::exception&) {
      return Pair(pair.first, 0);
    }
  });
  table.destroy();
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"destroy"}, [&] { parsed.count(); }));
}

TEST_P(Shared, AccumulatorsAreNumbersListsOrCustom) {
  Application app(GetParam());
  const auto half = app.sc.accumulator<double>();
  const auto keys = app.sc.accumulator<std::vector<std::int64_t>>();
  const auto largest = app.sc.accumulator<Largest>();
  half += 0.25;
  ones(app.sc, 100, 7)
      .map([=](const Pair& pair) {
        half += 0.5;
        keys.add(pair.first);
        largest.add(pair.first);
        return pair;
      })
      .count();
  EXPECT_EQ(half.value(), 50.25);
  std::vector<std::int64_t> all(100);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_TRUE(std::ranges::is_permutation(keys.value(), all));
  EXPECT_EQ(largest.value().value, 99);
}

TEST_P(Shared, APartitionCountsOnceWhateverIsRetriedOrComputedAgain) {
  Application app(GetParam(), Conf().set("spark.task.maxFailures", "3"));
  const auto total = app.sc.accumulator();
  const auto in_cache = app.sc.accumulator();
  const Pairs source = counted(counted(ones(app.sc, 6000, 4), in_cache).cache(), total);
  const Pairs pairs =
      app.probes.add(source, "flaky", {Trap::Action::fail, 2, Trap::Moment::end, 2});
  for (int job = 0; job < 2; ++job) {
    EXPECT_EQ(pairs.count(), 6000);
    EXPECT_EQ(total.value(), 6000);
    EXPECT_EQ(in_cache.value(), 6000);
  }
  EXPECT_EQ(app.probes.visits("flaky").size(), 10);

  total.reset();
  in_cache.reset();
  pairs.count();
  EXPECT_EQ(total.value(), 6000);
  EXPECT_EQ(in_cache.value(), 0);
}

TEST_P(Shared, EachNewRddAdds) {
  Application app(GetParam());
  const auto total = app.sc.accumulator();
  for (std::int64_t job = 1; job <= 20; ++job) {
    counted(counted(ones(app.sc, 10, 3), total), total).count();
    EXPECT_EQ(total.value(), 20 * job);
  }
}

TEST_P(Shared, OnlyTheDriverReadsAnAccumulator) {
  Application app(GetParam());
  const auto total = app.sc.accumulator();
  const Pairs reads =
      ones(app.sc, 1, 1).map([total](const Pair&) { return Pair(total.value(), 0); });
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"only the driver"}, [&] { reads.count(); }));
}

TEST_P(Shared, ADestroyedAccumulatorTakesNoMoreAndFailsNoTask) {
  Application app(GetParam());
  const auto total = app.sc.accumulator();
  const auto other = app.sc.accumulator();
  const Pairs pairs = counted(counted(ones(app.sc, 10, 2), total), other);
  pairs.count();
  total.destroy();
  total.destroy();
  EXPECT_EQ(pairs.count(), 10);
  EXPECT_EQ(other.value(), 10);
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"destroy"}, [&] { total.value(); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"destroy"}, [&] { total += 1; }));
}

std::size_t heap_in_use() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

TEST_P(Shared, VariablesThatAreNeverDestroyedLeaveMemoryAndKeepTheirValues) {
  using Texts = std::vector<std::string>;
  constexpr std::size_t kRounds = 200;
  const auto text_of = [](std::size_t round) {
    return std::string(round == 0 ? 5 * kMiB : 400 * kKiB, 'x') + std::to_string(round);
  };
  Application app(GetParam());
  const auto all_rounds = app.sc.accumulator<Texts>();
  const auto gather = [&](Broadcast<std::string> text) {
    const auto own = app.sc.accumulator<Texts>();
    ones(app.sc, 1, 1).foreach ([=](const Pair&) {
      own.add(*text);
      all_rounds.add(text->substr(text->size() - 100));
    });
    return own;
  };
  const std::size_t before = heap_in_use();
  std::vector<Broadcast<std::string>> texts;
  std::vector<Accumulator<Texts>> totals;
  totals.reserve(kRounds);
  for (std::size_t round = 0; round < kRounds; ++round)
    totals.push_back(gather(texts.emplace_back(app.sc.broadcast(text_of(round)))));
  EXPECT_LT(heap_in_use(), before + 40 * kMiB);  // Each kind has 80 MB.

  const Texts ends = all_rounds.value();
  EXPECT_EQ(ends.size(), kRounds);
  EXPECT_EQ(std::set(ends.begin(), ends.end()).size(), kRounds);
  for (const std::size_t round : {0U, 1U, 100U, 199U}) {
    EXPECT_TRUE(totals[round].value() == Texts{text_of(round)});
    EXPECT_TRUE(gather(texts[round]).value() == Texts{text_of(round)});
    EXPECT_TRUE(*texts[round] == text_of(round));
  }
  totals[0].reset();
  EXPECT_TRUE(totals[0].value().empty());
}

INSTANTIATE_TEST_SUITE_P(Masters, Shared, testing::Values(kThreads, kProcesses), master_name);

TEST(Accumulator, LostWorkDoesNotUndoAReset) {
  Application app(kProcesses);
  const auto total = app.sc.accumulator();
  const Pairs source = counted(app.probes.add(ones(app.sc, 100, 4), "source"), total);
  const Pairs sums = sum_by_remainder(source, 5);
  const Pairs cached = counted(ones(app.sc, 100, 4), total).cache();
  EXPECT_EQ(sum_of_values(sums) + sum_of_values(app.probes.add(cached, "reader")), 200);
  EXPECT_EQ(total.value(), 200);
  total.reset();
  for (const Visit visit : app.probes.visits("all")) kill_executor(visit.process);
  EXPECT_EQ(sum_of_values(sums) + sum_of_values(cached), 200);
  EXPECT_EQ(app.probes.visits("source").size(), 8);
  EXPECT_EQ(total.value(), 0);
}

}  // namespace
}  // namespace faro::test
