#include "faro/sql/functions.h"
#include "frame/internals.h"
#include "frame_fixture.h"
#include "support/temp_dir.h"

namespace faro::sql {
namespace {

using test::fails_with;
using ColumnNames = std::vector<std::string>;

class DataFrames : public FrameFixture {
 protected:
  DataFrame sales = spark.sql(
      "FROM (VALUES (1, 'a', 10), (2, 'a', 30), (3, 'b', NULL), (4, NULL, 5), (5, 'a', 30)) t(id, "
      "shop, n)");
  DataFrame shops = spark.sql("FROM (VALUES ('a', 1), ('c', 3), (NULL, 0)) t(shop, id)");
};

TEST_F(DataFrames, ColumnsAreAddedReplacedRenamedAndDropped) {
  const DataFrame result = sales.with_column("N", col("n") + 1)
                               .with_column("twice", col("n") * 2)
                               .with_column_renamed("id", "key")
                               .drop("shop")
                               .filter(col("key") < 3);
  EXPECT_EQ(result.columns(), (ColumnNames{"key", "N", "twice"}));
  EXPECT_EQ(in_order(result), "[1,11,22][2,31,62]");
  EXPECT_EQ(in_order(sales.select("id").filter(col("shop") == "a").order_by(desc("n"), desc("id"))),
            "[5][2][1]");
  EXPECT_EQ(sales.select(col("id") + 1, col("n").cast("long"), upper("shop")).columns(),
            (ColumnNames{"(id + 1)", "n", "upper(shop)"}));
  EXPECT_EQ(in_order(sales.drop_na().select("id")), "[1][2][5]");
  EXPECT_EQ(in_order(sales.fill_na(0, "n").drop_na("shop").select("n")), "[10][30][0][30]");
}

TEST_F(DataFrames, AWrongColumnFailsAtOnce) {
  const auto fails = [](std::initializer_list<std::string_view> words,
                        const std::function<void()>& action) {
    return fails_with(ErrorCode::invalid_argument, words, action);
  };
  EXPECT_TRUE(fails({"shpo", "id, shop, n"}, [&] { sales.select("shpo"); }));
  EXPECT_TRUE(fails({"shpo", "id, shop, n"}, [&] { sales.filter("shpo = 1"); }));
  EXPECT_TRUE(fails({"shpo"}, [&] { sales.drop("shpo"); }));
  EXPECT_TRUE(fails({"shpo"}, [&] { sales.with_column_renamed("shpo", "a"); }));
  EXPECT_TRUE(fails({"shpo"}, [&] { sales.group_by("shpo"); }));
  EXPECT_TRUE(fails({"shop"}, [&] { sales.drop("shop").select("shop"); }));
  EXPECT_TRUE(fails({"right side", "n"}, [&] { sales.join(shops, "n"); }));
  EXPECT_TRUE(fails({"ambiguous", "id"}, [&] { sales.join(shops, "shop").select("id"); }));
  EXPECT_TRUE(fails({"another DataFrame"}, [&] { sales.select(shops["id"]); }));
  EXPECT_TRUE(fails({"\"id\"", "GROUP BY"}, [&] { sales.group_by("shop").agg("id"); }));
  EXPECT_TRUE(fails({"GROUP BY"}, [&] { sales.with_column("all", sum("n")); }));
  EXPECT_TRUE(fails({"nofunction"}, [&] { sales.select("id", expr("nofunction(n)")); }));
  EXPECT_TRUE(fails({"BOOLEAN"}, [&] { sales.filter(col("n")); }));
  EXPECT_TRUE(fails({"aggregate"}, [&] { sales.filter(sum("n") > 1); }));
  EXPECT_TRUE(fails({"over"}, [&] { sales.select(rank()); }));
  EXPECT_TRUE(
      fails({"two columns"}, [&] { sales.join(shops, "shop").create_or_replace_temp_view("v"); }));
}

TEST_F(DataFrames, NamesAndLiteralsStayWhatTheyAre) {
  for (const std::string odd : {"a.b", "a\"b", "a'b", "a`b", "`a`", "$0$w$", "x) --", "*", " ",
                                "select", "faro_1", "é\n\\"}) {
    const DataFrame one = spark.range(1).select(lit(odd).as(odd), lit(2).as("other"));
    const DataFrame result = one.join(one.drop("other"), odd)
                                 .filter(col(odd) == odd)
                                 .group_by(odd)
                                 .pivot(odd)
                                 .agg(max(struct_of(odd).get_field(odd)))
                                 .limit(1);
    EXPECT_EQ(result.columns(), (ColumnNames{odd, odd}));
    EXPECT_EQ(in_order(result), "[" + odd + "," + odd + "]");
  }
  const std::string with_nul(
      "a\0"
      "1\0",
      4);
  EXPECT_EQ(sales.select(lit(with_nul)).first().get<std::string>(0), with_nul);
  const DataFrame cased = sales.select(col("id").as("x"), col("n").as("X")).limit(1);
  EXPECT_EQ(in_order(cased.select("X", "x")), "[10,1]");
}

TEST_F(DataFrames, ProjectionsDoNotNest) {
  DataFrame wide = spark.range(2).with_column("c0", col("id")).with_column("doubled", lit(1L));
  for (int i = 1; i <= 300; ++i)
    wide = wide.with_column("c" + std::to_string(i), col("c" + std::to_string(i - 1)) + 1);
  for (int i = 0; i < 40; ++i) wide = wide.with_column("doubled", col("doubled") + col("doubled"));
  const std::string text = detail::query_of(wide).text;
  int selects = 0;
  for (std::size_t at = 0; (at = text.find("SELECT", at)) != std::string::npos; ++at) ++selects;
  EXPECT_LT(selects, 25);
  EXPECT_EQ(in_order(wide.select("c300", "doubled")), "[300,1099511627776][301,1099511627776]");
}

TEST_F(DataFrames, AFilterGuardsWhatFollowsIt) {
  const DataFrame texts =
      spark.sql("SELECT range AS n, if(range % 2 = 0, 'x', range::VARCHAR) AS s FROM range(50000)");
  EXPECT_EQ(texts.filter(col("s").rlike("^[0-9]"))
                .with_column("d", col("s").cast("double"))
                .filter(col("d") < 4)
                .count(),
            2);
  EXPECT_EQ(texts.filter(col("n") != 0).with_column("d", 8 / col("n")).filter(col("d") > 3).count(),
            2);
}

TEST_F(DataFrames, NullsComeFirstWhenAscending) {
  EXPECT_EQ(in_order(sales.order_by("n", "id").select("id")), "[3][4][1][2][5]");
  EXPECT_EQ(in_order(sales.order_by(desc("n"), "id").offset(1).limit(9).select("id")),
            "[5][1][4][3]");
  EXPECT_EQ(in_order(sales.order_by(col("n").desc_nulls_first()).limit(1)), "[3,b,NULL]");
  EXPECT_EQ(in_order(sales.order_by(expr("2"), col("n").asc_nulls_last()).limit(1)), "[4,NULL,5]");
}

TEST_F(DataFrames, GroupsHaveSparksNamesAndTypes) {
  const DataFrame groups =
      sales.group_by("shop").agg(count("*"), count("n"), count_distinct("n"), sum("n"), avg("n"),
                                 sort_array(collect_set("n")).as("set"));
  EXPECT_EQ(schema_text(groups.schema()),
            "shop STRING, `count(1)` BIGINT, `count(n)` BIGINT, `count(DISTINCT n)` BIGINT, "
            "`sum(n)` BIGINT, `avg(n)` DOUBLE, set ARRAY<INT>");
  EXPECT_EQ(sorted(groups),
            "[NULL,1,1,1,5,5.0,[5]][a,3,3,2,70,23.333333333333332,[10, 30]][b,1,0,0,NULL,NULL,[]]");
  EXPECT_EQ(
      in_order(sales.select(count_distinct("shop", "n"), count_if(col("n") > 5), min_by("n", "id"),
                            max_by("shop", -col("n")), median("n"), percentile("id", 0.25),
                            variance("id"), var_pop("id"), size(collect_list("n")))),
      "[2,3,10,NULL,20.0,2.0,2.5,2.0,4]");
  EXPECT_EQ(in_order(sales.filter(col("id").between(3, 4))
                         .agg(first("n"), first("n", true), last("shop", true))),
            "[NULL,5,b]");
  EXPECT_EQ(in_order(sales.limit(0).agg(count("*"), sum("n"), collect_list("n"))), "[0,NULL,[]]");
  EXPECT_EQ(sorted(sales.group_by(col("id") % 2).max({"id", "n"})), "[0,4,30][1,5,30]");
  EXPECT_EQ(sorted(sales.drop_na().rollup("shop", "n").count()),
            "[NULL,NULL,3][a,10,1][a,30,2][a,NULL,3]");
  EXPECT_EQ(sales.drop_na().cube("shop", "n").count().count(), 6);
  EXPECT_EQ(sorted(sales.select("shop", "n").distinct()), "[NULL,5][a,10][a,30][b,NULL]");
  EXPECT_EQ(sorted(sales.drop_duplicates("shop").select("shop")), "[NULL][a][b]");
}

TEST_F(DataFrames, APivotFindsItsValues) {
  const DataFrame all = sales.group_by(col("id") % 2).pivot("shop").count();
  EXPECT_EQ(all.columns(), (ColumnNames{"(id % 2)", "null", "a", "b"}));
  EXPECT_EQ(sorted(all), "[0,1,1,NULL][1,NULL,2,1]");
  const DataFrame some = sales.group_by().pivot("n", {30, 7}).agg(min("id").as("lo"), max("id"));
  EXPECT_EQ(some.columns(), (ColumnNames{"30_lo", "30_max(id)", "7_lo", "7_max(id)"}));
  EXPECT_EQ(in_order(some), "[2,5,NULL,NULL]");
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"10000", "id"},
                         [&] { spark.range(10'001).group_by().pivot("id"); }));
}

TEST_F(DataFrames, AWindowSeesTheRowsThatALaterFilterRemoves) {
  const WindowSpec by_n = Window::partition_by("shop").order_by(desc("n"));
  const WindowSpec by_id = Window::order_by("id");
  const DataFrame result =
      sales.select("id", rank().over(by_n), dense_rank().over(by_n), sum("n").over(by_n),
                   lag("n", 1, -1).over(by_id), sum("id").over(by_id.rows_between(-1, 0)),
                   count("*").over(Window::order_by("n").range_between(0, 20)),
                   last("n", true).over(by_id), count("*").over(Window::partition_by()));
  EXPECT_EQ(sorted(result.filter(col("id").isin({1, 3}))),
            "[1,3,2,70,-1,1,3,10,5][3,1,1,NULL,30,5,1,30,5]");
  const DataFrame numbered = sales.with_column("r", row_number().over(by_id));
  EXPECT_EQ(
      sorted(numbered.with_column("s", sum("r").over(by_id)).filter(col("r") > 3).select("s")),
      "[10][15]");
}

TEST_F(DataFrames, AJoinOnNamesHasEachKeyOnce) {
  const DataFrame left = sales.filter(col("id") > 2);
  EXPECT_EQ(left.join(shops, "shop").columns(), (ColumnNames{"shop", "id", "n", "id"}));
  for (const auto& [how, rows] :
       {std::pair{"inner", "[a,5,30,1]"},
        {"left_outer", "[NULL,4,5,NULL][a,5,30,1][b,3,NULL,NULL]"},
        {"right", "[NULL,NULL,NULL,0][a,5,30,1][c,NULL,NULL,3]"},
        {"FULL", "[NULL,4,5,NULL][NULL,NULL,NULL,0][a,5,30,1][b,3,NULL,NULL][c,NULL,NULL,3]"},
        {"left_semi", "[a,5,30]"},
        {"anti", "[NULL,4,5][b,3,NULL]"}})
    EXPECT_EQ(sorted(left.join(shops, "shop", how)), rows) << how;
  EXPECT_EQ(
      sorted(left.join(shops, "shop", "left").filter(shops["shop"].is_null()).select(left["id"])),
      "[3][4]");
  EXPECT_EQ(in_order(sales.join(shops, {"id", "shop"})), "[1,a,10]");
  EXPECT_EQ(sales.cross_join(shops).count(), 15);
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"sideways", "anti"},
                         [&] { left.join(shops, "shop", "sideways"); }));
}

TEST_F(DataFrames, TheSidesOfAJoinAreToldApart) {
  EXPECT_EQ(sorted(sales.join(shops, sales["id"] == shops["id"])
                       .drop(shops["id"])
                       .select("id", sales["shop"], shops["shop"])),
            "[1,a,a][3,b,c]");
  const DataFrame pairs =
      sales.alias("l").join(sales.alias("r"), col("l.n") == col("r.n") && expr("l.id < r.id"));
  EXPECT_EQ(in_order(pairs.select("l.id", "r.*")), "[2,5,a,30]");
  const DataFrame totals = sales.group_by("shop").agg(sum("n").as("total"));
  EXPECT_EQ(sorted(sales.join(totals, sales["shop"] == totals["shop"]).select("id", "total")),
            "[1,70][2,70][3,NULL][5,70]");
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"ambiguous", "alias"},
                         [&] { sales.join(sales, sales["id"] < sales["id"]); }));
  // A constant on the side without a match is null too.
  EXPECT_EQ(sorted(shops.join(sales.select("id", lit(true).as("found")), "id", "left")
                       .select("id", "found")),
            "[0,NULL][1,true][3,true]");
}

TEST_F(DataFrames, SetsMatchByPositionOrByName) {
  const DataFrame first = spark.sql("FROM (VALUES (1, 2), (1, 2), (1, 2), (3, NULL)) t(a, b)");
  const DataFrame second = spark.sql("FROM (VALUES (1::BIGINT, 2), (1, 2), (NULL, 3)) t(b, a)");
  EXPECT_EQ(schema_text(first.union_with(second).schema()), "a BIGINT, b INT");
  EXPECT_EQ(sorted(first.union_with(second)), "[1,2][1,2][1,2][1,2][1,2][3,NULL][NULL,3]");
  EXPECT_EQ(sorted(first.union_by_name(second).distinct()), "[1,2][2,1][3,NULL]");
  EXPECT_EQ(sorted(first.intersect(second)) + sorted(first.intersect_all(second)),
            "[1,2][1,2][1,2]");
  EXPECT_EQ(sorted(first.except(second)) + sorted(first.except_all(second)),
            "[3,NULL][1,2][3,NULL]");
  EXPECT_EQ(sorted(first.select("a").limit(1).union_by_name(second.select("b").limit(1), true)),
            "[1,NULL][NULL,1]");
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"a, b", "id, shop, n"},
                         [&] { first.union_with(sales); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"INT", "DATE"},
                         [&] { first.union_with(first.select("a", current_date())); }));
}

TEST_F(DataFrames, ExplodeGivesARowForEachElement) {
  const DataFrame lists = spark.sql(
      "FROM (VALUES (1, [7, 8], MAP {'k': 1}), (2, [], MAP {}), (3, NULL, NULL)) t(id, l, m)");
  EXPECT_EQ(in_order(lists.with_column("l", explode("l")).filter(col("l") > 7).drop("m")), "[1,8]");
  EXPECT_EQ(in_order(lists.select("id", explode_outer("l"))), "[1,7][1,8][2,NULL][3,NULL]");
  EXPECT_EQ(lists.select(posexplode("m")).columns(), (ColumnNames{"pos", "key", "value"}));
  EXPECT_EQ(in_order(lists.select(posexplode("m"), "id")), "[0,k,1,1]");
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"one explode"},
                         [&] { lists.select(explode("l"), explode("m")); }));
}

TEST_F(DataFrames, ACacheKeepsItsRowsFromTheFirstActionOn) {
  const DataFrame drawn = spark.range(100).select("id", rand().as("r"), rand().as("r")).cache();
  const std::string rows = in_order(drawn);
  EXPECT_EQ(in_order(drawn.filter(col("id") >= 0)), rows);
  EXPECT_EQ(drawn.intersect(drawn).count(), 100);
  EXPECT_NE(in_order(drawn.unpersist()), rows);
  const DataFrame failing = sales.select(col("id") / 0).cache().repartition(2);
  EXPECT_THROW(failing.count(), Error);
}

TEST_F(DataFrames, RepartitionDecidesTheFiles) {
  const test::TempDir folder;
  spark.range(100)
      .with_column("k", col("id") % 7)
      .repartition(3, "k")
      .write()
      .parquet(folder.path() + "/out");
  for (const char* part : {"/out/part-00000*", "/out/part-00001*"}) {
    const DataFrame file = spark.read().parquet(folder.path() + part);
    EXPECT_EQ(spark.read().parquet(folder.path() + "/out").join(file, "k", "semi").count(),
              file.count());
    EXPECT_LT(file.count(), 100);
  }
  EXPECT_EQ(sorted(sales.repartition(4)), sorted(sales));
}

TEST_F(DataFrames, ShowAndPrintSchemaLookLikeSparks) {
  const DataFrame rows = spark.sql(
      "SELECT range AS id, 'é\n' || repeat('x', 30) AS s, [TIMESTAMPTZ '2024-01-01 10:00:00'] AS t "
      "FROM range(2)");
  EXPECT_EQ(rows.show_string(1, 15),
            "+---+---------------+---------------+\n"
            "| id|              s|              t|\n"
            "+---+---------------+---------------+\n"
            "|  0|é\\nxxxxxxxxx...|[2024-01-01 ...|\n"
            "+---+---------------+---------------+\n"
            "only showing top 1 row\n");
  EXPECT_NE(rows.show_string(2, 0).find("|1  |é"), std::string::npos);
  EXPECT_NE(rows.show_string(2, 0).find("10:00:00]|\n+"), std::string::npos);
  EXPECT_EQ(rows.schema_string(),
            "root\n |-- id: long\n |-- s: string\n |-- t: array\n |    |-- element: timestamp\n");
}

}  // namespace
}  // namespace faro::sql
