#include <gtest/gtest.h>

#include "support/process.h"

namespace faro::test {
namespace {

std::string shown_as(const std::string& format, const std::string& script) {
  const Outcome outcome = run_faro({"sql", "--format", format, "-e", script,
                                    "--conf=spark.sql.session.timeZone=America/St_Johns"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

TEST(SqlPrinting, CellsAreWhatSparksCastGives) {
  std::string values = "SELECT 0";
  std::string casts = "SELECT 0";
  for (const std::string value :
       {"1e10", "0.1F", "-0.50", "array(1e-5, NULL)", "map('b', array('x'), 'a', NULL)",
        "struct(1, DATE '0001-01-01')", "TIMESTAMP '1969-07-20 20:17:40.5Z'", "X'41'",
        "TIMESTAMP_NTZ '2024-01-02 03:04:05'", "INTERVAL '-1 02:03:04.5' DAY TO SECOND"}) {
    values += ", " + value + " AS c";
    casts += ", CAST(" + value + " AS STRING) AS c";
  }
  const std::string printed = shown_as("csv", values);
  EXPECT_EQ(printed, shown_as("csv", casts));
  EXPECT_NE(printed.find(R"(1.0E10,0.1,-0.50,"[1.0E-5, null]")"), std::string::npos) << printed;
}

TEST(SqlPrinting, JsonKeepsItsFormAndTakesSparksNames) {
  EXPECT_EQ(shown_as("json",
                     "SELECT 1 + 1, 1e10 AS d, TIMESTAMP '2024-01-02 03:04:05.12' AS t, "
                     "map(array('k'), struct(NULL)) AS m, X'41FF' AS b"),
            R"json({"(1 + 1)":2,"d":10000000000.0,"t":"2024-01-02T03:04:05.12-03:30",)json"
            R"("m":{"[\"k\"]":{"col1":null}},"b":"A\\xFF"})"
            "\n");
}

TEST(SqlPrinting, ColumnsLineUpByWhatATerminalShows) {
  EXPECT_EQ(
      shown_as("table",
               "SELECT * FROM VALUES ('日本😀', X'FF'), ('e\u0301', X'C29B'), ('', NULL) t(a, b)"),
      "a       b\n"
      "------  --------\n"
      "日本😀  \\xff\n"
      "e\u0301       \\xc2\\x9b\n"
      "        NULL\n");
}

TEST(SqlPrinting, DuckDbsOwnTypesAreSpelledInEachChunk) {
  std::string expected;
  for (int row = 0; row < 5000; ++row)
    expected += R"({"h":)" + std::to_string(row) + R"(,"i":["1 day"],"d":"infinity"})" + "\n";
  EXPECT_EQ(shown_as("json",
                     "SET spark.faro.sql.dialect=duckdb; SELECT a::HUGEINT AS h, [INTERVAL 1 DAY] "
                     "AS i, 'infinity'::DATE AS d FROM range(5000) t(a)"),
            expected);
}

}  // namespace
}  // namespace faro::test
