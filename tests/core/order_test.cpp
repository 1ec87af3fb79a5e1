// The order that the operators by position get, in cases that the random pipelines are too small
// for.

#include <gtest/gtest.h>

#include <filesystem>

#include "application.h"
#include "core/model/positions.h"
#include "faro/faro.h"
#include "support/errors.h"

namespace faro::test {
namespace {

using Number = std::int64_t;

// Keys of `width` bytes that repeat after `keys` rows, with the rows' numbers.
Rdd<Row> counted_rows(Context& sc, Number count, Number keys, std::size_t width) {
  return sc.parallelize(Numbers{count}, 1).flat_map<Row>([keys, width](Number end, auto& emit) {
    for (Number i = 0; i < end; ++i) {
      std::string key = std::to_string(i % keys);
      key.resize(std::max(key.size(), width), '.');
      emit(key, i);
    }
  });
}

// What a pipeline gives once its order counts, with plenty of memory and with next to none.
void expect_one_order(const std::function<Rdd<Row>(Context&)>& pipeline, std::size_t count) {
  Application roomy;
  Application tight(stingy());
  const Rows rows = pipeline(roomy.context()).sample(false, 1).collect();
  EXPECT_EQ(rows.size(), count);
  EXPECT_TRUE(pipeline(tight.context()).sample(false, 1).collect() == rows);
  EXPECT_GT(tight.total("spills"), 0);
}

constexpr auto kBoth = [](const auto& values) { return values.first << 12 | values.second; };

TEST(Order, OfAJoinWithAKeyThatFitsOnNeitherSide) {
  expect_one_order(
      [](Context& sc) {
        return counted_rows(sc, 24, 2, 100'000)
            .join(counted_rows(sc, 30, 2, 100'000), 1)
            .map([](const auto& row) { return Row(row.first.substr(0, 1), kBoth(row.second)); });
      },
      24 * 15);
}

TEST(Order, OfACartesianProductOnDisk) {
  expect_one_order(
      [](Context& sc) {
        return counted_rows(sc, 3, 3, 1)
            .cartesian(counted_rows(sc, 2000, 2000, 1000))
            .map([](const auto& two) { return Row(two.first.first, two.second.second); });
      },
      6000);
}

// Where keys seldom repeat, the map task stands aside, and later values could overtake.
TEST(Order, OfTheValuesThatAreCombined) {
  constexpr Number kKeys = 70'000;
  Application application;
  const auto later = [](Number, Number value) { return value; };
  const Rows rows = counted_rows(application.context(), 2 * kKeys, kKeys, 1)
                        .aggregate_by_key(Number{0}, later, later, 1)
                        .sample(false, 1)
                        .collect();
  EXPECT_EQ(std::ranges::count_if(rows, [](const auto& row) { return row.second >= kKeys; }),
            kKeys);
}

TEST(Order, SurvivesTheLossOfAShuffleThatWasWrittenBeforeItCounted) {
  Application application(Conf().set("spark.log.level", "error"));
  Context& sc = application.context();
  const auto dealt = counted_rows(sc, 3000, 3000, 1000).distinct(1).repartition(2);
  const Rows rows = dealt.collect();
  const auto lose_shuffles = [&] {
    std::vector<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(
             sc.conf().find("spark.local.dir")->value,
             std::filesystem::directory_options::skip_permission_denied)) {
      if (entry.path().extension() == ".data") files.push_back(entry.path());
    }
    EXPECT_FALSE(files.empty());
    for (const auto& file : files) std::filesystem::remove(file);
  };
  EXPECT_EQ(unsteady_operator(dealt, rows, lose_shuffles), "");
}

TEST(Order, ReplacesBlocksThatWereCachedBeforeItCounted) {
  Application application;
  const auto cached = counted_rows(application.context(), 3000, 3000, 1).distinct(1).cache();
  cached.count();
  const auto half = cached.sample(false, 0.5);
  const Rows from_cache = half.collect();
  cached.unpersist();
  EXPECT_TRUE(half.collect() == from_cache);
}

TEST(Order, ReplacesTheBlocksOfASecondBranchToo) {
  Application application;
  const auto sums = counted_rows(application.context(), 3000, 3000, 1).reduce_by_key(std::plus<>());
  const auto values = sums.values().cache();
  values.count();
  EXPECT_TRUE(sorted(sums.keys().zip(values).collect()) == sorted(sums.collect()));
}

TEST(Order, ThatACheckpointKeptByChanceIsNotZippedWithAnother) {
  const TempDir folder;
  Application application;
  application.context().set_checkpoint_dir(folder.path());
  const auto sums = counted_rows(application.context(), 3000, 3000, 1).reduce_by_key(std::plus<>());
  const auto values = sums.values().checkpoint();
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"checkpoint the RDD that both come from"},
                         [&] { sums.keys().zip(values); }));
  sums.checkpoint();
  EXPECT_TRUE(sorted(sums.keys().zip(sums.values().checkpoint()).collect()) ==
              sorted(sums.collect()));
}

TEST(Order, OfAJoinWithAGroupThatIsLargerThanMemory) {
  Application application(Conf().set("spark.executor.memory", "8m"));
  Context& sc = application.context();
  const auto groups = counted_rows(sc, 700'000, 1, 1).group_by_key(1);
  const auto sizes = groups.join(counted_rows(sc, 3, 1, 1)).map([](const auto& row) {
    return static_cast<Number>(row.second.first.size());
  });
  EXPECT_EQ(sizes.sample(false, 1).collect(), Numbers(3, 700'000));
}

TEST(Order, CostsOtherJobsNothing) {
  Application application;
  const auto base = counted_rows(application.context(), 100, 100, 1).partition_by(2);
  const auto sums = base.reduce_by_key(std::plus<>());
  EXPECT_EQ(base.count(), 100);
  EXPECT_EQ(base.sample(false, 1).count() + sums.count(), 200);
  EXPECT_EQ(application.total("records_written"), 100);
  EXPECT_FALSE(sums.node()->ordered);
}

}  // namespace
}  // namespace faro::test
