#include "faro/sql/functions.h"
#include "frame_fixture.h"

namespace faro::sql {
namespace {

using test::fails_with;

class FrameExpressions : public FrameFixture {
 protected:
  static DataFrame in_sparks_dialect(const Session& session, const std::string& query) {
    session.sql("SET spark.faro.sql.dialect = spark");
    return session.sql(query);
  }

  DataFrame rows = in_sparks_dialect(spark,
                                     "SELECT * FROM VALUES (1, array(7, 8), named_struct('x', "
                                     "'p')), (2, array(), NULL) t(id, l, r)");
};

TEST_F(FrameExpressions, TextHasSparksMeaning) {
  const DataFrame result =
      rows.alias("q")
          .filter("size(l) > 0")
          .select_expr("l[1]", "\"id\" AS text", "q.r.x", "CAST(2.7 AS INT) + ID n",
                       "transform(l, id -> id + q.id) t");
  EXPECT_EQ(schema_text(result.schema()), "`l[1]` INT, text STRING, x STRING, n INT, t ARRAY<INT>");
  EXPECT_EQ(in_order(result), "[8,id,p,3,[8, 9]]");
  EXPECT_EQ(in_order(rows.select("id").filter("r IS NULL")), "[2]");
  for (const char* bad : {"id FROM x", "id, l", "id) + (1", "", "nothing", "size(explode(l))",
                          "id AS (a, b)", "list_value(1)"})
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {}, [&] { rows.select_expr(bad); })) << bad;
}

TEST_F(FrameExpressions, TextMayBeAStarAnAggregateAWindowOrAGenerator) {
  EXPECT_EQ(schema_text(rows.select_expr("* EXCEPT (l, r)", "r.*").schema()), "id INT, x STRING");
  EXPECT_EQ(in_order(rows.drop("l").select_expr("to_json(struct(*))")),
            R"([{"id":1,"r":{"x":"p"}}][{"id":2}])");
  EXPECT_EQ(in_order(rows.select_expr("sum(id) FILTER (WHERE r IS NULL) + count(*)")), "[4]");
  EXPECT_EQ(sorted(rows.group_by(expr("id % 2")).agg(expr("max(id) + id % 2"))), "[0,2][1,2]");
  EXPECT_EQ(in_order(rows.select_expr("id", "sum(id) OVER () AS s").filter("id = 2")), "[2,3]");
  const DataFrame elements = rows.select_expr("id", "posexplode_outer(l) AS (at, value)");
  EXPECT_EQ(schema_text(elements.schema()), "id INT, at INT, value INT");
  EXPECT_EQ(sorted(elements), "[1,0,7][1,1,8][2,NULL,NULL]");
  EXPECT_EQ(spark.range(200)
                .select_expr("inline(shuffle(array(struct(1, 1), struct(2, 2))))")
                .filter("col1 = col2")
                .count(),
            400);
}

TEST_F(FrameExpressions, ASubqueryKeepsItsView) {
  spark.range(2, 9).cache().create_or_replace_temp_view("wanted");
  const DataFrame found = rows.filter("id IN (SELECT id FROM wanted)").select("id");
  spark.sql("DROP VIEW wanted");
  EXPECT_EQ(in_order(found), "[2]");
}

TEST_F(FrameExpressions, EachFunctionOfTheTableCanBeCalled) {
  const Column sum_of =
      lambda([](const Column& total, const Column& next) { return total + next; });
  const Column moved = lambda([](const Column& element) { return element + col("id"); });
  EXPECT_EQ(in_order(rows.select(
                call_function("aggregate", call_function("transform", "l", moved), lit(0), sum_of),
                call_function("ARRAY_JOIN", "l", lit("+")))),
            "[17,7+8][0,]");
  EXPECT_EQ(in_order(rows.agg(call_function("bit_or", "id"), call_function("count", "*"))),
            "[3,2]");
  EXPECT_EQ(
      sorted(rows.select(call_function("nth_value", "id", lit(2)).over(Window::order_by("id")))),
      "[2][NULL]");
  EXPECT_EQ(in_order(rows.limit(1).select(call_function("stack", lit(2), "id", lit(5)))), "[1][5]");
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"list_value"},
                         [&] { rows.select(call_function("list_value", "id")); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"lambda"}, [&] { rows.select(moved); }));
}

TEST_F(FrameExpressions, NullsInsideAKeyComeFirst) {
  EXPECT_EQ(in_order(rows.order_by(struct_of("r.x")).select("id")), "[2][1]");
}

}  // namespace
}  // namespace faro::sql
