#include <gtest/gtest.h>

#include "support/process.h"

namespace faro::test {
namespace {

std::string printed(const std::string& format, const std::string& script) {
  const Outcome outcome =
      run_faro({"sql", "--format", format, "-e", script, "--conf=spark.sql.session.timeZone=UTC",
                "--conf=spark.faro.sql.dialect=duckdb"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

TEST(SqlCommand, JsonHasEachColumnInOrder) {
  EXPECT_EQ(
      printed("json",
              "SELECT 1 AS a, NULL AS a, 'x\n\"' AS a_1, -0.50::DECIMAL(2,2) AS d, sum(2) AS h, "
              "'-inf'::FLOAT AS f, TIMESTAMPTZ '2024-01-02 03:04:05' AS t, "
              "{'l': [true, NULL], 'm': MAP {1: DATE '2024-01-02'}} AS s"),
      R"({"a":1,"a_2":null,"a_1":"x\n\"","d":-0.50,"h":2,"f":"-Infinity",)"
      R"("t":"2024-01-02T03:04:05+00","s":{"l":[true,null],"m":{"1":"2024-01-02"}}})"
      "\n");
}

TEST(SqlCommand, CsvAndTablesKeepTextInItsCell) {
  const std::string query = "SELECT NULL AS \"a,\", '' AS b, 'é\n\"' AS c, [1, 2] AS d";
  EXPECT_EQ(printed("csv", query), "\"a,\",b,c,d\n,\"\",\"é\n\"\"\",\"[1,2]\"\n");
  EXPECT_EQ(printed("table", query),
            "a,    b  c     d\n"
            "----  -  ----  -----\n"
            "NULL     é\\n\"  [1,2]\n");
}

TEST(SqlCommand, OnlyQueriesPrint) {
  EXPECT_EQ(printed("csv",
                    "CREATE TABLE t AS SELECT 'k' AS a, 2 AS b; -- one\n;"
                    "INSERT INTO t VALUES ('k', 3); PIVOT t ON a USING sum(b); FROM t LIMIT 0"),
            "k\n5\na,b\n");
}

TEST(SqlCommand, ReadsAFileOrStdinAndStopsAtAnError) {
  const TempDir folder;
  const std::string script =
      "\xef\xbb\xbf"
      "CREATE TEMP VIEW v USING csv OPTIONS (path '" +
      folder.write("a.csv", "n\n1\n") +
      "', header true);\r\nSELECT n || ';\n' AS n FROM v; SELECT nope;\nFROM v";
  for (const Outcome& outcome :
       {run_faro({"sql", "--format", "json", "-f", folder.write("a.sql", script)}),
        run_faro({"sql", "--format", "json", "--master", "local-cluster[2,1,512]"}, script)}) {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "{\"n\":\"1;\\n\"}\n");
    EXPECT_TRUE(outcome.err.find("nope") != std::string::npos) << outcome.err;
  }
}

TEST(SqlCommand, AWrongCallHasItsOwnStatus) {
  EXPECT_EQ(run_faro({"sql", "-e", "FROM range(1)", "--format", "xml"}).status, 2);
  EXPECT_EQ(run_faro({"sql", "-e", "FROM range(1)", "-f", "a.sql"}).status, 2);
  EXPECT_EQ(run_faro({"sql", "-e", "FROM range(1)", "--conf", "spark.faro.sql.spread=x"}).status,
            2);
}

}  // namespace
}  // namespace faro::test
