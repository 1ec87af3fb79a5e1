#include <gtest/gtest.h>

#include "support/paths.h"
#include "support/process.h"

namespace faro::test {
namespace {

void expect_failure(const Outcome& outcome, const std::string& cause) {
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.out, "");
  EXPECT_NE(outcome.err.find(cause), std::string::npos) << outcome.err;
}

class Examples : public testing::TestWithParam<const char*> {};

TEST_P(Examples, LateFlightsCountsEachAirport) {
  const std::string flights = source_path("examples/late_flights/flights.csv");
  const Outcome outcome =
      run({build_path("bin/late_flights"), flights, flights, "--master", GetParam()});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "CDG\t2\nJFK\t2\nSFO\t6\n");
}

TEST_P(Examples, KmeansFindsTheCentresAndTheirCost) {
  const Outcome outcome = run({build_path("bin/kmeans"), source_path("examples/kmeans/points.txt"),
                               "3", "--master", GetParam()});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "centre -10 5\ncentre 1 1\ncentre 11 11\ncost 16\n");
}

#ifdef FARO_HAS_TABLES
TEST_P(Examples, SessionsKeepsTheThreeLongestOfEachCountry) {
  const TempDir dir;
  const Outcome outcome = run({build_path("bin/sessions"), source_path("examples/sessions/clicks"),
                               source_path("examples/sessions/users.csv"), dir.path() + "/out",
                               "--master", GetParam(), "--conf", "spark.faro.sql.spread=always"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out,
            "+-----+----+----------+-------------------+-------+------+-------+\n"
            "|place|user|       day|              start|seconds|clicks|country|\n"
            "+-----+----+----------+-------------------+-------+------+-------+\n"
            "|    1|   5|2024-03-02|2024-03-02 07:00:00|      0|     1|   NULL|\n"
            "|    1|   3|2024-03-01|2024-03-01 23:50:00|   2700|     3|     DE|\n"
            "|    2|   1|2024-03-01|2024-03-01 09:00:00|   1800|     2|     DE|\n"
            "|    3|   2|2024-03-01|2024-03-01 12:00:00|    300|     2|     DE|\n"
            "|    1|   4|2024-03-01|2024-03-01 08:00:00|     60|     2|     JP|\n"
            "+-----+----+----------+-------------------+-------+------+-------+\n");
}
#endif

INSTANTIATE_TEST_SUITE_P(Masters, Examples, testing::Values("local[2]", "local-cluster[2,1,256]"),
                         [](const auto& test) {
                           return test.index == 0 ? "Threads" : "Processes";
                         });

TEST(LateFlights, ReadsWhatASpreadsheetSavesOrNamesTheCause) {
  const TempDir dir;
  const auto late = [&](const char* csv) {
    return run({build_path("bin/late_flights"), dir.write("in.csv", csv)});
  };
  EXPECT_EQ(
      late("\xef\xbb\xbf;;\r\n\"Delay\";Note; ORIGIN\r\n20;\"a;\"\"b\"\"\";sfo \r\n;;\r\n").out,
      "SFO\t1\n");
  expect_failure(late("March\norigin,delay\nSFO,20\n"), "no header");
  expect_failure(late("origin;delay\nSFO;1.210\n"), "whole minutes");
  expect_failure(late("origin,delay\nSFO,1,210\n"), "2 columns");
  expect_failure(late("origin,delay\n,20\n"), "no airport code");
  expect_failure(late("origin,delay\nSFO.,20\n"), "no airport code");
  expect_failure(late(""), "empty");
  expect_failure(late("origin,delay,note\nSFO,20,\"a\nb\"\n"), "quote open");
}

TEST(LateFlights, GetsAllThatFollowsTwoDashes) {
  expect_failure(run({build_path("bin/late_flights"), "--", "--master"}), "cannot read --master");
}

TEST(Kmeans, RefusesPointsThatItCannotCluster) {
  const TempDir dir;
  const auto kmeans = [&](const char* points) {
    return run({build_path("bin/kmeans"), dir.write("in", points), "2"});
  };
  expect_failure(kmeans("1 2\n3,5 4\n"), "3,5 4");
  expect_failure(kmeans("1 2\n3\n"), "dimensions");
  expect_failure(kmeans("1 2\n1 2\n"), "fewer different points");
}

}  // namespace
}  // namespace faro::test
