#include <gtest/gtest.h>

#include "application.h"
#include "core/model/pipeline.h"
#include "core/model/positions.h"
#include "faro/faro.h"

namespace faro::test {
namespace {

struct Scenario {
  const char* name;
  Conf conf;
  Shape shape;
  std::size_t rounds;
};
void PrintTo(const Scenario& scenario, std::ostream* out) { *out << scenario.name; }

class Pipelines : public testing::TestWithParam<Scenario> {};

TEST_P(Pipelines, AgreeWithTheModel) {
  const Scenario& scenario = GetParam();
  Application application(scenario.conf);
  for (std::size_t i = 0; i < scenario.rounds * kinds_of_step(); ++i) {
    const std::size_t seed = scenario.shape.rows + i;
    const Both last = random_pipeline(application.context(), scenario.shape, seed);
    const Rows rows = sorted(last.rdd.collect());
    ASSERT_TRUE(rows == sorted(last.rows))
        << "seed " << seed << ": " << rows.size() << " rows for " << last.rows.size() << "\n"
        << last.rdd.to_debug_string();
  }
  EXPECT_EQ(application.total("spills") > 0, scenario.shape.padding > 0);
}

Conf on(const char* master, const char* serializer = "packed") {
  return Conf().set("spark.master", master).set("spark.serializer", serializer);
}

INSTANTIATE_TEST_SUITE_P(
    Scenarios, Pipelines,
    testing::Values(Scenario{"OneThread", on("local"), {1500, 0, 3, 5}, 2},
                    Scenario{"ManyPartitions", on("local[3]"), {200, 0, 17, 4}, 2},
                    Scenario{"Processes", on("local-cluster[2,1,256]"), {800, 0, 5, 4}, 1},
                    Scenario{"Java", on("local[2]", "java"), {300, 0, 4, 3}, 1},
                    Scenario{"Kryo", on("local[2]", "kryo"), {400, 0, 4, 3}, 1},
                    Scenario{"Capnp", on("local[2]", "capnp"), {500, 0, 4, 3}, 1},
                    Scenario{"AlwaysSpilling", stingy(), {3000, 1000, 2, 2}, 1},
                    Scenario{"SmallExecutors",
                             on("local-cluster[2,1,32]").set("spark.memory.fraction", "0.1"),
                             {3500, 1000, 2, 1},
                             1}),
    [](const auto& test) { return std::string(test.param.name); });

class Positions : public testing::TestWithParam<Scenario> {};

// Each RDD is read before it is asked for positions, so its shuffles and caches are there already.
TEST_P(Positions, AreTheSameForEachReader) {
  const Scenario& scenario = GetParam();
  Application application(scenario.conf);
  for (std::size_t seed = 0; seed < scenario.rounds * kinds_of_step(); ++seed) {
    const Both last = random_pipeline(application.context(), scenario.shape, seed);
    ASSERT_EQ(last.rdd.count(), last.rows.size());
    ASSERT_EQ(unsteady_operator(last.rdd, last.rows), "") << "seed " << seed << "\n"
                                                          << last.rdd.to_debug_string();
  }
}

INSTANTIATE_TEST_SUITE_P(
    Scenarios, Positions,
    testing::Values(Scenario{"InMemory", on("local[2]"), {1500, 0, 5, 3}, 1},
                    Scenario{"SomeReadersSpill", on("local[2]"), {2200, 1000, 1, 1}, 1}),
    [](const auto& test) { return std::string(test.param.name); });

}  // namespace
}  // namespace faro::test
