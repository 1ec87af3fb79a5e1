#include "faro/sql/functions.h"
#include "frame_fixture.h"

namespace faro::sql {
namespace {

using namespace std::chrono_literals;
using test::fails_with;

// The expected values and types are those of Spark 4.1.
class ColumnMeanings : public FrameFixture {
 protected:
  // Such as "2 INT".
  std::string of(const Column& column) {
    const DataFrame result = row.select(column);
    return result.first()[0].text() + " " + result.schema().at(0).type.text();
  }

  DataFrame row = spark.sql(
      "SELECT 7 AS i, 0 AS zero, NULL::INT AS n, 2.7::DOUBLE AS d, 'Spark' AS s, NULL::VARCHAR AS "
      "ns, "
      "[3, NULL, 1, 3] AS l, MAP {'a': 1} AS m, {'x': 1, 'y.z': 'q'} AS r, DATE '2024-03-31' AS "
      "day, "
      "TIMESTAMPTZ '2024-03-30 12:34:56.5' AS t");
  Column i = col("i");
  Column n = col("n");
  Column s = col("s");
  Column l = col("l");
};

TEST_F(ColumnMeanings, Arithmetic) {
  EXPECT_EQ(of(i / 2), "3.5 DOUBLE");
  EXPECT_EQ(of(-i % 4), "-3 INT");
  EXPECT_EQ(of(1 - i * 2L), "-13 BIGINT");
  EXPECT_EQ(of(i + "1"), "8 BIGINT");
  EXPECT_EQ(of(i + 0.5F), "7.5 DOUBLE");
  EXPECT_EQ(of(n / col("zero")), "NULL DOUBLE");
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"division by zero"}, [&] { of(i / col("zero")); }));
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"division by zero"}, [&] { of(col("d") % 0); }));
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"verflow"}, [&] { of(i * 2'000'000'000); }));
  EXPECT_EQ(of(round(lit(1.005), 2)), "1.01 DOUBLE");
  EXPECT_EQ(of(round(lit(-2.5))), "-3.0 DOUBLE");
  EXPECT_EQ(of(ceil("d")), "3 BIGINT");
  EXPECT_EQ(of(floor(-col("d"))), "-3 BIGINT");
  EXPECT_EQ(of(log("zero")), "NULL DOUBLE");
  EXPECT_EQ(of(log10(lit(100))), "2.0 DOUBLE");
  EXPECT_EQ(of(sqrt(-i)), "NaN DOUBLE");
  EXPECT_EQ(of(pow(abs(-i), 2) + exp("zero")), "50.0 DOUBLE");
}

TEST_F(ColumnMeanings, LogicAndChoices) {
  EXPECT_EQ(of(n == n), "NULL BOOLEAN");
  EXPECT_EQ(of(n.eq_null_safe(std::nullopt) && !n.is_nan() && 7 == i && i != 8), "true BOOLEAN");
  EXPECT_EQ(of(i.isin({1, std::nullopt})), "NULL BOOLEAN");
  EXPECT_EQ(of(i.isin({}) || i.between(8, 9)), "false BOOLEAN");
  EXPECT_EQ(of(i < "10"), "true BOOLEAN");
  EXPECT_EQ(of(col("day") > "2024-3-4"), "true BOOLEAN");
  EXPECT_EQ(of(when(i > 9, "big").when(i > 5, "fair").otherwise("small")), "fair STRING");
  EXPECT_EQ(of(when(i > 9, 1)), "NULL INT");
  EXPECT_EQ(of(coalesce("n", "d")), "2.7 DOUBLE");
  EXPECT_EQ(of(greatest("n", "i", "zero") + least("n", "i")), "14 INT");
  EXPECT_TRUE(
      fails_with(ErrorCode::invalid_argument, {"BOOLEAN", "INT"}, [&] { row.select(i && true); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"DATE", "INT"},
                         [&] { row.select(col("day") == i); }));
}

TEST_F(ColumnMeanings, Casts) {
  EXPECT_EQ(of(col("d").cast("int")), "2 INT");
  EXPECT_EQ(of(lit(" 12 ").cast("long")), "12 BIGINT");
  EXPECT_EQ(of(lit("2.7").try_cast("int")), "NULL INT");
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"2.7", "INT"}, [&] { of(lit("2.7").cast("int")); }));
  EXPECT_EQ(of(col("d").cast("decimal")), "3 DECIMAL(10,0)");
  EXPECT_EQ(of(col("t").cast("string")), "2024-03-30 12:34:56.5 STRING");
  EXPECT_EQ(of(col("t").cast("long")), "1711798496 BIGINT");
  EXPECT_EQ(of(lit(60).cast("timestamp")), "1970-01-01 00:01:00 TIMESTAMP");
  EXPECT_EQ(of(lit("é\\x").cast("binary").cast("string")), "é\\x STRING");
  for (const auto& [value, text] :
       {std::pair{1e7, "1.0E7"}, {-1.25e-4, "-1.25E-4"}, {1.5e300, "1.5E300"}, {100.0, "100.0"}})
    EXPECT_EQ(of(lit(value).cast("string")), std::string(text) + " STRING");
  EXPECT_EQ(of(array("d").cast("array<int>")), "[2] ARRAY<INT>");
  EXPECT_EQ(of(col("r").cast("struct<`$0`: string, x: string>")),
            "{1, q} STRUCT<`$0`: STRING, x: STRING>");
  EXPECT_EQ(of(col("m").cast("map<string, double>")), "{a -> 1.0} MAP<STRING, DOUBLE>");
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"ARRAY<INT>", "DATE"},
                         [&] { row.select(l.cast("date")); }));
}

TEST_F(ColumnMeanings, Strings) {
  EXPECT_EQ(of(concat(s, i)), "Spark7 STRING");
  EXPECT_EQ(of(concat(s, "ns")), "NULL STRING");
  EXPECT_EQ(of(concat_ws("-", s, "ns", l)), "Spark-3-1-3 STRING");
  EXPECT_EQ(of(concat_ws("|", s.substr(0, 2), s.substr(2, 2), s.substr(-2, 9), s.substr(-7, 3),
                         s.substr(3, -1))),
            "Sp|pa|rk|S| STRING");
  EXPECT_EQ(of(length(lit("né")) + instr(s, "a")), "5 INT");
  EXPECT_EQ(of(concat(upper(trim(lit(" a\t "))), lpad(i, 3, "0"), rpad(lower(s), 2, ""))),
            "A\t007sp STRING");
  EXPECT_EQ(of(split(lit("a1b22"), "[0-9]+")), "[a, b, ] ARRAY<STRING>");
  EXPECT_EQ(of(regexp_replace(lit("ab ab"), "(a)b", "$1\\$\\\\")), "a$\\ a$\\ STRING");
  EXPECT_EQ(of(regexp_extract(replace(s, "k", "se"), "p(.*)e")), "ars STRING");
  EXPECT_EQ(of(s.like("S_a%") && !s.like("S\\_a%") && s.ilike("s%") && s.rlike("ar") &&
               s.contains("pa") && s.starts_with("Sp") && s.ends_with("k")),
            "true BOOLEAN");
  EXPECT_EQ(of(md5(lit(""))), "d41d8cd98f00b204e9800998ecf8427e STRING");
}

TEST_F(ColumnMeanings, DatesAndTimes) {
  EXPECT_EQ(of(array(dayofweek("day"), dayofmonth("t"), dayofyear("day"), weekofyear("day"),
                     month("day"), quarter("day"), year("t"), hour("t"), minute("t"), second("t"))),
            "[1, 30, 91, 13, 3, 1, 2024, 12, 34, 56] ARRAY<INT>");
  EXPECT_EQ(of(array(add_months("day", -1), date_add("day", 1), date_sub("t", 30), col("day") - 1,
                     to_date("t"))),
            "[2024-02-29, 2024-04-01, 2024-02-29, 2024-03-30, 2024-03-30] ARRAY<DATE>");
  EXPECT_EQ(of(datediff("day", "t")), "1 INT");
  EXPECT_EQ(of(date_format("t", "d.M.yy 'at' hh:mm a, EEE '%'")),
            "30.3.24 at 12:34 PM, Sat % STRING");
  EXPECT_EQ(of(to_date(lit("31/03/2024"), "dd/MM/yyyy")), "2024-03-31 DATE");
  EXPECT_EQ(of(unix_timestamp(to_timestamp(lit("1970-01-01 02:00"), "yyyy-MM-dd HH:mm"))),
            "3600 BIGINT");
  // The clocks go forward in that night.
  EXPECT_EQ(of(hour(col("t") + 24h)), "12 INT");
  EXPECT_EQ(of(date_trunc("DAY", "t")), "2024-03-29 23:00:00 TIMESTAMP");
  EXPECT_EQ(of(col("day") == std::chrono::sys_days(2024y / 3 / 31) &&
               timestamp_seconds(i) == std::chrono::sys_seconds(7s)),
            "true BOOLEAN");
  EXPECT_EQ(of(current_date() == to_date(current_timestamp())), "true BOOLEAN");
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"YYYY"}, [&] { of(date_format("t", "YYYY")); }));
  EXPECT_EQ(of((col("day") - to_date("t")).cast("string")), "INTERVAL '1' DAY STRING");
}

TEST_F(ColumnMeanings, ArraysMapsAndStructs) {
  EXPECT_EQ(
      of(array(l[0], l[2], element_at(l, 1), element_at(l, -2), get(l, 4), get(l, -1), size(l))),
      "[3, 1, 3, 1, NULL, NULL, 4] ARRAY<INT>");
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"index 4", "4 elements"}, [&] { of(l[4]); }));
  EXPECT_EQ(of(array(col("m")["a"], col("m")["b"], col("r")["x"], "r.x", row["r.x"], size("m"))),
            "[1, NULL, 1, 1, 1, 1] ARRAY<INT>");
  EXPECT_EQ(of(concat("r.`y.z`", col("r").get_field("y.z"))), "qq STRING");
  EXPECT_EQ(of(array(array_contains(l, 1), array_contains(l, 2), array_contains(array(i), 2))),
            "[true, NULL, false] ARRAY<BOOLEAN>");
  EXPECT_EQ(of(concat(array_distinct(l), sort_array(l))), "[3, NULL, 1, NULL, 1, 3, 3] ARRAY<INT>");
  EXPECT_EQ(of(struct_of(i, map_keys(create_map(s, i)).as("k"), map_values("m").as("v"))),
            "{7, [Spark], [1]} STRUCT<i: INT, k: ARRAY<STRING>, v: ARRAY<INT>>");
  EXPECT_EQ(row.select("r.*").columns(), (std::vector<std::string>{"x", "y.z"}));
}

TEST_F(ColumnMeanings, SqlTextIsOneExpressionOverTheColumns) {
  const DataFrame result =
      row.alias("q")
          .with_column("j", i + 1)
          .select_expr("J * q.i AS p", "list_transform([1], lambda i: i + r.x)", "'$0' || s",
                       "i IN (SELECT i FROM range(9) t(i))");
  EXPECT_EQ(in_order(result), "[56,[2],$0Spark,true]");
  EXPECT_EQ(result.columns().at(0), "p");
  EXPECT_EQ(
      in_order(
          spark.range(4).filter("id > 0").select_expr("sum(id) AS s", "count(*)").filter("s > 0")),
      "[6,3]");
  for (const char* bad :
       {"i FROM x", "i, s", "i; SELECT 1", "i) + (1", "i WHERE true", "", "nothing"})
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {}, [&] { row.select_expr(bad); })) << bad;
}

TEST_F(ColumnMeanings, ARandomValueIsDrawnOnce) {
  const DataFrame drawn =
      spark.range(500).with_column("r", rand()).with_column("copy", col("r") + 0.0);
  EXPECT_EQ(drawn.filter(col("r") == col("copy")).count(), 500);
  // If the test of the divisor drew its own number, this would divide by zero.
  const Column half = when(rand() < 0.5, 2);
  EXPECT_EQ(sorted(spark.range(500).select(1 / half).distinct()), "[0.5][NULL]");
}

TEST_F(ColumnMeanings, ARandomFilterStaysBelowAJoin) {
  const DataFrame some = spark.range(100).filter(rand() < 0.5);
  const DataFrame many = spark.range(2000).select((col("id") % 100).as("id"));
  EXPECT_EQ(sorted(some.join(many, "id").group_by("id").count().select("count").distinct()),
            "[20]");
}

TEST_F(ColumnMeanings, AColumnThatIsTooDeepIsRefused) {
  Column sum = i;
  for (int step = 0; step < 100; ++step) sum = sum + 1;
  EXPECT_EQ(of(sum), "107 INT");
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"with_column"}, [&] {
    for (int step = 0; step < 100; ++step) sum = sum + sum;
  }));
}

}  // namespace
}  // namespace faro::sql
