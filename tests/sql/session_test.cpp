#include "frame_fixture.h"

namespace faro::sql {
namespace {

using test::fails_with;
using Sessions = FrameFixture;

TEST_F(Sessions, AQueryIsLazyAndAnotherStatementIsNot) {
  const DataFrame failing = spark.sql("SELECT error('late' || range) AS e FROM range(3);");
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"late0"}, [&] { failing.collect(); }));
  EXPECT_TRUE(spark.sql("CREATE VIEW v AS SELECT 7 AS n").columns().empty());
  EXPECT_EQ(in_order(spark.table("v")), "[7]");
  spark.range(2, 9, 3).create_or_replace_temp_view("a.\"b");
  EXPECT_EQ(in_order(spark.table("a.\"b")), "[2][5][8]");
  EXPECT_EQ(spark.sql("FROM \"a.\"\"b\" -- all").count(), 3);
  EXPECT_GT(spark.sql("EXPLAIN FROM v").count(), 0);
}

TEST_F(Sessions, AQueryKeepsItsViewsAsTheyWere) {
  spark.range(3).cache().create_or_replace_temp_view("a AS b");
  const DataFrame before =
      spark.sql("SELECT id, -id AS id FROM \"A as B\" ORDER BY 1 DESC; -- all");
  for (int i = 0; i < 3; ++i)
    spark.sql("SELECT id + 10 AS id FROM \"a AS b\"").create_or_replace_temp_view("a AS b");
  EXPECT_EQ(in_order(spark.table("a AS b")), "[30][31][32]");
  spark.range(0).create_or_replace_temp_view("a AS b");
  EXPECT_EQ(in_order(before), "[2,-2][1,-1][0,0]");
  EXPECT_EQ(before.columns(), (std::vector<std::string>{"id", "id"}));
}

TEST_F(Sessions, ARowHoldsEachType) {
  using namespace std::chrono;
  const Row row =
      spark
          .sql(
              "SELECT 300 AS n, 1.50 AS d, 1e7::DOUBLE AS r, DATE '1969-12-31' AS day, NULL AS z, "
              "TIMESTAMPTZ '1970-01-01 00:00:00.5' AS t, [{'a': 2.5, 'b': NULL::INT}] AS l, "
              "MAP {'k': [true]} AS m, 'ab'::BLOB AS b, 5::HUGEINT AS h")
          .collect()
          .at(0);
  EXPECT_EQ(row.text(),
            "[300,1.50,1.0E7,1969-12-31,NULL,1969-12-31 23:00:00.5,[{2.5, NULL}],{k -> [true]},[61 "
            "62],5]");
  EXPECT_EQ(row.get<int>("N"), 300);
  EXPECT_EQ(row.get<double>("d"), 1.5);
  EXPECT_EQ(row.get<long>("h"), 5);
  EXPECT_EQ(row.get<sys_days>("day"), sys_days(days(-1)));
  EXPECT_EQ(row.get<sys_time<microseconds>>("t").time_since_epoch(), -1h + 500ms);
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"300"}, [&] { row.get<std::int8_t>(0); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"NULL"}, [&] { row.get<int>("z"); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"nope", "n, d"}, [&] { row["nope"]; }));
}

}  // namespace
}  // namespace faro::sql
