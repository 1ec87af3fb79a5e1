#include <fstream>

#include "catalog/sqlite.h"
#include "catalog_fixture.h"
#include "faro/base/text.h"
#include "faro/sql/udf.h"
#include "session/state.h"

namespace faro::sql {
namespace {

using Catalogs = CatalogFixture;
using test::fails_with;
namespace fs = std::filesystem;

std::string with_all(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

TEST_F(Catalogs, StatementsGiveSparksAnswers) {
  std::ifstream file(test::source_path("tests/sql/catalog_cases.txt"));
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  ASSERT_GT(lines.size(), 200);
  lines.emplace_back();
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].empty() || lines[i][0] == '#' || lines[i][0] == ' ') continue;
    const std::string statement = with_all(lines[i], "$DIR", folder / "data");
    const std::string expected = lines[i + 1].starts_with(' ') ? lines[i + 1] : "";
    std::string found;
    try {
      if (const std::string names = join(spark.sql(statement).columns(), ","); !names.empty())
        found = "  = " + with_all(std::string(trim(names + ": " + rows(statement))), "\n", "\\n");
    } catch (const Error& error) {
      found = std::string("  ! ") + error.what();
      if (expected.starts_with("  ! ") && found.find(expected.substr(4)) != std::string::npos)
        continue;
    }
    EXPECT_EQ(found, expected) << "line " << i + 1 << ": " << statement;
  }
  EXPECT_EQ(layout(), "");
}

TEST_F(Catalogs, ReadingLeavesNothingBehind) {
  run({"SELECT 1", "CREATE TEMP VIEW v AS SELECT 1", "DROP TABLE IF EXISTS t", "USE default"});
  EXPECT_EQ(rows("SHOW TABLES"), "[,v,true]");
  EXPECT_TRUE(refuses("INSERT INTO t VALUES (1)", "no table"));
  EXPECT_FALSE(fs::exists(warehouse));
}

TEST_F(Catalogs, TablesLieAsSparkLaysThemOut) {
  run({"CREATE DATABASE Shop", "CREATE TABLE Plain USING json AS SELECT 1 AS n",
       "CREATE TABLE shop.t (n INT, Day STRING) PARTITIONED BY (day)",
       "INSERT INTO shop.t VALUES (1, '../..'), (2, 'a'), (3, 'a.removed')",
       "ALTER TABLE shop.t DROP PARTITION (day = 'a')", "ALTER TABLE plain RENAME TO moved"});
  EXPECT_EQ(layout(),
            "moved moved/part.json shop.db shop.db/t shop.db/t/Day=..%2F.. "
            "shop.db/t/Day=..%2F../part.snappy.parquet shop.db/t/Day=a.removed "
            "shop.db/t/Day=a.removed/part.snappy.parquet");
}

TEST_F(Catalogs, DropRemovesOnlyAManagedTablesOwnFiles) {
  const std::string outside = folder.write("outside/keep.csv", "1\n");
  run({"CREATE DATABASE d", "CREATE TABLE d.owner AS SELECT 1 AS n",
       "CREATE TABLE reader USING parquet LOCATION 'd.db/owner'",
       "CREATE TABLE d.guest USING csv LOCATION 'guest' AS SELECT 2 AS n"});
  EXPECT_TRUE(refuses("DROP TABLE d.owner", "default.reader"));
  EXPECT_TRUE(refuses("ALTER TABLE d.owner RENAME TO other", "default.reader"));
  EXPECT_EQ(rows("SELECT * FROM reader"), "[1]");
  run({"DROP TABLE reader", "DROP DATABASE d CASCADE", "CREATE DATABASE d"});
  EXPECT_EQ(layout(), "d.db d.db/guest d.db/guest/part.csv");
  EXPECT_TRUE(refuses("CREATE TABLE d.guest (n INT)", "not empty"));

  fs::create_directory_symlink(folder / "outside", warehouse + "/linked");
  fs::create_directory_symlink(folder / "outside", warehouse + "/far.db");
  run({"CREATE TABLE t (n INT, k INT) USING csv PARTITIONED BY (k)"});
  fs::create_directory_symlink(folder / "outside", warehouse + "/t/k=1");
  EXPECT_TRUE(refuses("CREATE TABLE linked (n INT)", "linked"));
  EXPECT_TRUE(refuses("CREATE DATABASE far", "link"));
  EXPECT_TRUE(refuses("INSERT OVERWRITE t VALUES (1, 1)", "link"));
  run({"DROP TABLE t"});
  EXPECT_EQ(test::paths_below(folder / "outside"), std::vector{outside});
}

TEST_F(Catalogs, WhatFaroLacksIsRefusedByName) {
  run({"CREATE TEMP VIEW v AS SELECT hour(timestamp_seconds(0)) AS h", "SET TIME ZONE '+01:00'"});
  for (const auto& [statement, words] : std::vector<std::pair<std::string, std::string>>{
           {"SELECT * FROM v", "another time zone"},
           {"DELETE FROM t", "statement \"DELETE\""},
           {"CREATE OR REPLACE TABLE t (n INT)", "\"CREATE OR REPLACE TABLE\""},
           {"CREATE TABLE t (c CHAR(3))", "CHAR"},
           {"CREATE TABLE t (n INT) USING csv OPTIONS (heder true)", "heder"},
           {"SET spark.sql.ansi.enabled=false", "ansi.enabled"},
           {"SET spark.sql.legacy.timeParserPolicy=LEGACY", "timeParserPolicy"},
           {"SELECT '${unset}'", "${unset}"},
           {"SELECT '${env:HOME}'", "env:HOME"}})
    EXPECT_TRUE(refuses(statement, words)) << statement;
  EXPECT_EQ(rows("SET spark.sql.ansi.enabled"), "[spark.sql.ansi.enabled,true]");

  Context strict(settings().set("spark.sql.caseSensitive", "true"));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"caseSensitive"}, [&] { Session{strict}; }));
}

TEST_F(Catalogs, SetHidesTheApplicationsSecrets) {
  Context context(settings().set("my.password", "hunter2"));
  const Session session(context);
  EXPECT_EQ(rows_in(session, "SET my.password"), "[my.password,*********(redacted)]");
  EXPECT_EQ(rows_in(session, "SET").find("hunter2"), std::string::npos);
  EXPECT_THROW(session.sql("SELECT '${my.password}'"), Error);
}

TEST_F(Catalogs, SessionsShareOnlyWhatSparksDo) {
  std::optional<Session> other(detail::shared_state(spark)->new_session());
  for (const char* statement :
       {"CREATE DATABASE d", "USE d", "CREATE TABLE t AS SELECT 1 AS n", "CACHE TABLE t",
        "CREATE TEMP VIEW own AS SELECT 1", "CREATE GLOBAL TEMP VIEW g AS SELECT * FROM t",
        "SET TIME ZONE 'Asia/Tokyo'"})
    other->sql(statement);
  const std::string facts = "SELECT current_database(), hour(timestamp_seconds(0))";
  EXPECT_EQ(rows_in(*other, facts), "[d,9]");
  EXPECT_EQ(rows(facts), "[default,0]");
  EXPECT_TRUE(refuses("SELECT * FROM own", "own"));
  other.reset();
  // Only the cache has the row now.
  for (const std::string& path : test::paths_below(warehouse + "/d.db/t")) fs::remove(path);
  EXPECT_EQ(rows("SELECT * FROM global_temp.g"), "[1]");
  run({"REFRESH TABLE d.t"});
  EXPECT_EQ(rows("SELECT * FROM global_temp.g"), "");
}

TEST_F(Catalogs, ASessionSwitchesDialectsWithItsViews) {
  const auto view_of = [&](const std::string& text) {
    return "CREATE OR REPLACE TEMP VIEW f USING csv OPTIONS (path '" +
           folder.write(text + ".csv", text) + "')";
  };
  run({"CREATE TEMP VIEW v AS SELECT array(5, 6) AS xs", "SET spark.faro.sql.dialect=duckdb"});
  EXPECT_EQ(rows("SELECT xs[1] FROM v"), "[5]");
  run({view_of("old"), "BEGIN", view_of("new"), "ROLLBACK"});
  EXPECT_EQ(rows("FROM f"), "[old]");
  EXPECT_EQ(rows("PIVOT (VALUES ('k', 2), ('k', 3)) t(a, b) ON a USING sum(b)"), "[5]");
  EXPECT_EQ(rows("SELECT count(*) FROM duckdb_tables()"), "[0]");
  run({"SET spark.faro.sql.dialect = 'spark'"});
  EXPECT_EQ(rows("SELECT xs[1], _c0 FROM v, f"), "[6,old]");
}

TEST_F(Catalogs, AProgramsFunctionsCanBeCalled) {
  spark.udf("halve", [](long n) { return static_cast<double>(n) / 2; });
  run({"CREATE VIEW v AS SELECT HALVE(n) AS h FROM VALUES (3), (NULL) t(n)"});
  EXPECT_EQ(rows("SELECT h + halve('1') FROM v"), "[2.0][NULL]");
  EXPECT_EQ(spark.sql("SELECT halve(1)").schema(), parse_schema("`halve(1)` DOUBLE"));
  EXPECT_TRUE(refuses("SELECT halve(1, 2)", "1 argument"));
}

TEST_F(Catalogs, AWriteThatWouldBeMisreadIsRefused) {
  run({"CREATE TABLE commas (a DOUBLE) USING csv OPTIONS (sep ';', decimalSeparator ',')",
       "CREATE TABLE titled (a INT) USING csv OPTIONS (skipRows 1)"});
  EXPECT_TRUE(refuses("INSERT INTO commas VALUES (1.234)", "decimalSeparator"));
  EXPECT_TRUE(refuses("INSERT INTO titled VALUES (1), (2)", "skipRows"));
  EXPECT_TRUE(refuses("CREATE TABLE made USING csv OPTIONS (charset 'latin1') AS SELECT 'é' AS e",
                      "charset"));

  const auto table_of = [&](const std::string& name, const std::string& text,
                            const std::string& options) {
    fs::create_directory(folder / name);
    folder.write(name + "/z.csv", text);
    run({"CREATE TABLE " + name + " USING csv OPTIONS (header true, inferSchema true" + options +
         ") LOCATION '" + folder / name + "'"});
  };
  table_of("guessed", "n;m\n1;2\n", "");
  table_of("european", "n;m\n1;2,5\n", ", sep ';'");
  table_of("stated", "n;m\n1;2\n", ", sep ';'");
  EXPECT_TRUE(refuses("INSERT INTO guessed VALUES (3, 4)", "create it with that option"));
  EXPECT_TRUE(refuses("INSERT INTO european VALUES (3, 1.234)", "decimalSeparator"));
  run({"INSERT INTO stated VALUES (3, 4)", "INSERT OVERWRITE european VALUES (3, 1.234)"});
  EXPECT_EQ(rows("SELECT * FROM stated"), "[1,2][3,4]");
  EXPECT_EQ(rows("SELECT * FROM european"), "[3,1.234]");
}

TEST_F(Catalogs, AMissingTableSaysWhereItWasSought) {
  run({"CREATE GLOBAL TEMP VIEW g AS SELECT 1"});
  EXPECT_TRUE(refuses("SELECT * FROM g", "global_temp."));
  EXPECT_TRUE(refuses("SELECT * FROM t", "ware,house"));
}

TEST_F(Catalogs, TheFilesOfAQueryHaveItsColumnsNames) {
  const DataFrame made = spark.sql("SELECT id AS k, id + 1, 'x' AS `a b` FROM range(2)");
  made.write().save(folder / "plain");
  made.write().partition_by("k").sort_by("a b").format("json").save(folder / "parts");
  EXPECT_EQ(spark.read().load(folder / "plain").schema(), made.schema());
  EXPECT_EQ(rows("SELECT k, `(id + 1)`, `a b` FROM json.`" + folder / "parts" + "`"),
            "[0,1,x][1,2,x]");
  EXPECT_THROW(spark.sql("SELECT 1 AS a, 2 AS a").write().save(folder / "twice"), Error);
}

TEST_F(Catalogs, DataFramesAreSavedAsTables) {
  const auto writer = [&](const std::string& values) { return spark.sql(values).write(); };
  writer("VALUES ('a', 1), ('b', 2) t(k, n)").format("json").partition_by("k").save_as_table("t");
  EXPECT_THROW(writer("SELECT 1 AS x").save_as_table("t"), Error);
  EXPECT_THROW(writer("SELECT 1 AS n").mode("append").save_as_table("t"), Error);
  writer("SELECT 1 AS x").mode("ignore").save_as_table("t");
  writer("SELECT 'c' AS K, 3 AS n").mode("append").save_as_table("default.t");
  writer("SELECT 4, 'c'").insert_into("t");
  writer("SELECT 5, 'a'")
      .mode("overwrite")
      .option("partitionOverwriteMode", "dynamic")
      .insert_into("t");
  EXPECT_EQ(rows("SELECT * FROM t"), "[2,b][3,c][4,c][5,a]");

  spark.table("`default`.T").write().mode("overwrite").save_as_table("t");
  EXPECT_EQ(rows("SELECT sum(n) FROM t"), "[14]");
  EXPECT_TRUE(refuses("SHOW PARTITIONS t", "no partitions"));
  writer("SELECT 1 AS x").mode("overwrite").option("path", folder / "own").save_as_table("t");
  EXPECT_EQ(rows("SELECT * FROM t"), "[1]");
  EXPECT_EQ(layout(), "");

  // Spark's hashes of these are -559580957 and 1765031574.
  const DataFrameWriter buckets = writer("VALUES (1), (2) t(n)").bucket_by(8, "n");
  EXPECT_THROW(buckets.save(folder / "plain"), Error);
  buckets.save_as_table("b");
  EXPECT_EQ(layout(), "b b/part_00003.c000.snappy.parquet b/part_00006.c000.snappy.parquet");
}

TEST_F(Catalogs, AFrozenWarehouseOpensAndANewerOneIsRefused) {
  fs::copy(test::source_path("tests/sql/golden/warehouse-1"), warehouse,
           fs::copy_options::recursive);
  run({"INSERT INTO shop.sales (n, day) VALUES (3, 'wed')"});
  EXPECT_EQ(rows("SELECT * FROM recent"), "[2,tue,b][3,wed,x]");
  EXPECT_EQ(rows("SELECT * FROM guest"), "[7]");
  EXPECT_EQ(rows("SHOW CREATE TABLE shop.sales"),
            "[CREATE TABLE spark_catalog.shop.sales (\n  n INT COMMENT 'sold',\n  code VARCHAR(2) "
            "DEFAULT 'x',\n  day STRING)\nUSING csv\nOPTIONS (\n  'sep' = ';')\nPARTITIONED BY "
            "(day)\nCLUSTERED BY (n)\nSORTED BY (code)\nINTO 2 BUCKETS\nCOMMENT 'all'\n"
            "TBLPROPERTIES (\n  'a' = 'b')\n]");
  Sqlite(warehouse + "/.faro-catalog/catalog.db").run_script("PRAGMA user_version = 2");
  EXPECT_TRUE(fails_with(ErrorCode::unsupported, {"format 2"}, [&] { rows("SHOW TABLES"); }));
}

}  // namespace
}  // namespace faro::sql
