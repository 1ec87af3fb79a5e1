#include <fmt/core.h>

#include <filesystem>
#include <future>

#include "application.h"
#include "commands/statement.h"
#include "faro/core/ops/partitions.h"
#include "run/run.h"
#include "session/load.h"
#include "support/errors.h"
#include "support/eventually.h"

namespace faro::sql {
namespace {

using test::fails_with;
using Counts = std::vector<std::uint64_t>;

const std::vector<std::string> kAllHashed{"spark.sql.shuffle.partitions=3",
                                          "spark.sql.autoBroadcastJoinThreshold=-1"};
constexpr const char* kTwoProcesses = "local-cluster[2,1,256]";

testing::AssertionResult says(const std::string& text, std::string_view words) {
  if (text.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no \"" << words << "\" in " << text;
}

TEST(Spreading, EachTypeCrossesAnExchangeAndReachesTheDriver) {
  Application app("local[2]", kAllHashed);
  app.session.connection().run(
      "CREATE TABLE every AS SELECT COLUMNS(lambda c: c <> 'empty_struct') FROM test_all_types()");
  const std::string query =
      "SELECT every.*, range FROM every JOIN range(3000) ON range % 3 = coalesce(bool::BIGINT, 2)";
  EXPECT_TRUE(says(app.explain(query), "as its right side"));
  EXPECT_TRUE(app.agrees(query));

  const std::string in_order = query + " ORDER BY range";
  const Query stored = store(app.session, chunk_node(app.session, {in_order, {}}),
                             app.session.describe({query, {}}));
  EXPECT_TRUE(app.run(stored.text) == app.run_in_duckdb(in_order));
  EXPECT_TRUE(app.run_in_duckdb(stored.text) == app.run_in_duckdb(in_order));
}

TEST(Spreading, TheTrueSizeDecidesBetweenBroadcastAndHash) {
  Application app("local[2]",
                  {"spark.sql.shuffle.partitions=2", "spark.sql.autoBroadcastJoinThreshold=1k"});
  // All rows have one key, so a hash brings them together, and a broadcast leaves them in place.
  const auto joined = [&](int right_rows) {
    Counts rows = app.partition_rows({fmt::format(
        "SELECT l.range FROM range(10000) l JOIN range({}) r ON l.range // 10000 = r.range",
        right_rows)});
    std::ranges::sort(rows);
    return rows;
  };
  EXPECT_EQ(joined(10), (Counts{5000, 5000}));
  EXPECT_EQ(joined(1000), (Counts{0, 10000}));
}

TEST(Spreading, ASmallTableIsJoinedWithoutAStage) {
  Application app("local[2]", {});
  const auto joined = [](std::string_view right) {
    return fmt::format(
        "SELECT count(*) AS c FROM range(1000000) l JOIN (SELECT range AS r FROM "
        "range(100) WHERE {}) ON l.range % 1000 = r",
        right);
  };
  EXPECT_TRUE(
      says(app.explain(joined("range % 2 = 0")), "Stage 2 has 1 task. Its rows go to the result"));
  EXPECT_EQ(app.run(joined("range % 2 = 0")), Lines{"{'c': 50000}"});
  // Each task would keep other rows.
  EXPECT_TRUE(says(app.explain(joined("random() * 100 < range")), "as its right side"));
}

TEST(Spreading, ALargeResultComesInPiecesAndInOrder) {
  Application app("local-cluster[2,1,64]", {});
  std::int64_t next = 0;
  run_query(app.session, {"SELECT range, repeat('x', 100) FROM range(1500000)"},
            [&](const Chunk& chunk) {
              const auto* values =
                  static_cast<const std::int64_t*>(duckdb_vector_get_data(chunk.vector(0)));
              for (std::size_t row = 0; row < chunk.size() && values[row] == next; ++row) ++next;
            });
  EXPECT_EQ(next, 1500000);
}

TEST(Spreading, ForReadersByPositionASortHasNoTies) {
  Application app("local[2]", {"spark.sql.shuffle.partitions=1"});
  const auto node =
      chunk_node(app.session, {"SELECT 9 - range AS n FROM range(6) ORDER BY range // 3"});
  faro::detail::keep_order(app.context, node);
  const Query rows = store(app.session, node, app.session.describe({"SELECT 1::BIGINT AS n"}));
  EXPECT_EQ(app.run("SELECT list(n) AS l FROM (" + rows.text + ")"),
            Lines{"{'l': [7, 8, 9, 4, 5, 6]}"});
}

TEST(Spreading, AStringKeepsItsNul) {
  Application app("local[2]", kAllHashed);
  EXPECT_EQ(app.run("SELECT count(*) AS c FROM range(3) WHERE contains(range::VARCHAR, chr(0))"),
            Lines{"{'c': 0}"});
}

TEST(Spreading, ARecursiveCteReadsParquet) {
  Application app("local[2]", kAllHashed);
  const std::string file = "'" + app.folder.path() + "/n.parquet'";
  app.session.connection().run("COPY (FROM range(3)) TO " + file);
  EXPECT_EQ(app.run("WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r JOIN " + file +
                    " ON range = n) SELECT sum(n) AS s FROM r"),
            Lines{"{'s': 6}"});
}

TEST(Spreading, ALargeSortGoesToRanges) {
  Application app("local[2]", kAllHashed);
  const std::string query =
      "SELECT nullif(hash(range) % 999, 5) AS h, range FROM range(9000) "
      "ORDER BY h DESC NULLS FIRST, range::VARCHAR";
  EXPECT_TRUE(app.agrees(query, true));
  const Counts rows = app.partition_rows({query, {}});
  ASSERT_EQ(rows.size(), 3);
  EXPECT_GT(std::ranges::min(rows), 1500);
}

TEST(Spreading, ASortByOneShortKeyGoesToRangesToo) {
  Application app("local[2]", kAllHashed);
  for (const char* key : {"(range - 4500)::SMALLINT", "nullif(range - 4500, 7)::INTEGER",
                          "DATE '1960-01-01' + range::INTEGER", "((range - 4500) / 3)::FLOAT"}) {
    for (const char* order : {"ASC NULLS LAST", "DESC NULLS FIRST"}) {
      const std::string query =
          fmt::format("SELECT {} AS k FROM range(9000) ORDER BY k {}", key, order);
      EXPECT_TRUE(app.agrees(query, true));
      const Counts rows = app.partition_rows({query, {}});
      ASSERT_EQ(rows.size(), 3) << query;
      EXPECT_GT(std::ranges::min(rows), 1500) << query;
    }
  }
}

TEST(Spreading, ARepartitionedTableKeepsItsPartitions) {
  Application app("local[2]", kAllHashed);
  const Query even = repartition(app.session, {"FROM range(1500)", {}}, 5, {});
  EXPECT_EQ(app.partition_rows(even), Counts(5, 300));
  const Query keyed = repartition(app.session, {"FROM range(1000)", {}}, 7, {"range % 2 = 5"});
  Counts rows =
      app.partition_rows({"SELECT -range FROM (" + keyed.text + ") WHERE range < 10", {}});
  std::ranges::sort(rows);
  EXPECT_EQ(rows, (Counts{0, 0, 0, 0, 0, 0, 10}));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"partitions"},
                         [&] { repartition(app.session, even, 0, {}); }));
}

TEST(Spreading, AStatementCanReadAStoredTable) {
  Application app("local[1]", {});
  app.session.set_view("stored", repartition(app.session, {"FROM range(5)", {}}, 2, {}));
  run_statement(app.session, "CREATE TABLE copied AS FROM stored");
  EXPECT_EQ(app.run("SELECT sum(range) AS s FROM copied"), Lines{"{'s': 10}"});
}

TEST(Spreading, ScansAreSharedOutInTheirOrder) {
  Application app("local[2]", kAllHashed);
  const std::string folder = app.folder.path();
  app.session.connection().run(fmt::format(
      "COPY (SELECT range AS file_row_number, range // 3000 AS p FROM range(12000)) TO '{}/t' "
      "(FORMAT parquet, PARTITION_BY p, ROW_GROUP_SIZE 2048)",
      folder));
  const std::string files = fmt::format("'{}/t/*/*.parquet'", folder);
  EXPECT_EQ(app.partition_rows({"FROM " + files, {}}), Counts(3, 4000));
  for (const std::string& query :
       {"FROM " + files, "FROM " + files + " WHERE p >= 2",
        "FROM " + files + " LIMIT 5 OFFSET 3998",
        "SELECT p, filename, row_number() OVER () FROM " + files,
        "SELECT file_index FROM " + files + " WHERE p = 2",
        "FROM read_parquet(" + files + ", filename = true) WHERE filename LIKE '%p=1%'",
        "FROM read_parquet([" + files + ", " + files + "])", std::string("FROM range(100, -7, -3)"),
        std::string("FROM generate_series(-5, 5, 5)"), std::string("FROM range(2)"),
        std::string("FROM range(5, 1)")})
    EXPECT_TRUE(app.agrees(query, true));
}

TEST(Spreading, AFolderThatAFilterRulesOutIsNotRead) {
  for (const char* spread : {"spark.faro.sql.spread=auto", "spark.faro.sql.spread=always"}) {
    Application app("local[2]", {spread});
    const std::string folder = app.folder.path() + "/t";
    app.session.connection().run(fmt::format(
        "COPY (SELECT range AS n, DATE '2020-01-01' + (range % 3)::INTEGER AS day FROM range(9)) "
        "TO '{}' (FORMAT parquet, PARTITION_BY day)",
        folder));
    app.session.set_view("t", load_files(app.session, {.paths = {folder}}));
    std::filesystem::remove_all(folder + "/day=2020-01-03");
    EXPECT_EQ(app.run("SELECT sum(n) AS s FROM t WHERE n > 0 AND dayofmonth(day) < 3"),
              Lines{"{'s': 21}"});
    EXPECT_EQ(app.run("SELECT count(*) AS c FROM t a, t b "
                      "WHERE a.day = '2020-01-01' AND b.day = '2020-01-02' AND a.n + 1 = b.n"),
              Lines{"{'c': 3}"});
    EXPECT_EQ(app.run("FROM t WHERE day IS NULL"), Lines{});
    EXPECT_THROW(app.run("SELECT sum(n) FROM t"), Error);
  }
}

TEST(Spreading, WhatCannotBeCutStillRunsAndExplainSaysWhy) {
  Application app("local[2]", kAllHashed);
  app.session.connection().run(
      "CREATE SEQUENCE numbers; CREATE TABLE words AS SELECT unnest(['a', 'A', 'b']) AS w");
  app.session.set_view("stored", repartition(app.session, {"FROM range(9)", {}}, 2, {}));
  for (const auto& [query, reason] : std::vector<std::pair<std::string, std::string>>{
           {"WITH RECURSIVE r AS (FROM stored UNION SELECT range + 5 FROM r WHERE range < 20) FROM "
            "r",
            "runs in one task, since it has a recursive CTE"},
           {"SELECT count(nextval('numbers')) FROM stored",
            "in the driver, since it calls nextval"},
           {"SELECT count(*) FROM (SELECT w COLLATE nocase FROM words EXCEPT SELECT 'A')",
            "collation"},
           {"SELECT count(*) FROM stored USING SAMPLE 4 ROWS", "A sample runs in one task"},
           {"SELECT rank() OVER (ORDER BY range) FROM stored",
            "no PARTITION BY key run in one task"},
           {"SELECT median(range) FROM stored", "An aggregate without groups runs in one task"},
           {"SELECT rowid, w FROM words WHERE rowid > 0", "from the driver"},
           {"SELECT table_name FROM duckdb_tables()", "from the driver"}}) {
    EXPECT_TRUE(says(app.explain(query), reason));
    EXPECT_TRUE(app.agrees(query));
  }
  EXPECT_EQ(app.partition_rows({"SELECT nextval('numbers') FROM range(7)", {}}), Counts{7});
}

TEST(Spreading, AutoCutsOnlyAcrossProcessesOrForAStoredTable) {
  const std::string query = "SELECT sum(range) FROM range(1000000)";
  Application threads("local[2]", {"spark.faro.sql.spread=auto"});
  const Query stored = repartition(threads.session, {query, {}}, 2, {});
  EXPECT_TRUE(says(threads.explain(query), "runs whole, on all threads"));
  EXPECT_TRUE(says(threads.explain(stored.text), "Stage 1 has 2 tasks"));
  EXPECT_EQ(threads.partition_rows({"FROM range(1000000)", {}}), Counts(2, 500000));
  EXPECT_TRUE(says(Application(kTwoProcesses, {"spark.faro.sql.spread=auto"}).explain(query),
                   "Stage 1 has 2 tasks"));
  EXPECT_TRUE(says(Application(kTwoProcesses, {"spark.faro.sql.spread=never"}).explain(query),
                   "Stage 1 has 1 task. Its rows go to the result"));
}

TEST(Spreading, TasksHaveTheSessionsSettings) {
  Application app(kTwoProcesses, {"spark.sql.session.timeZone=Asia/Tokyo"});
  const std::string query = "SELECT hour(to_timestamp(range)) AS h FROM range(1)";
  EXPECT_EQ(app.run(query), Lines{"{'h': 9}"});
  app.session.connection().run("SET TimeZone = 'Europe/Berlin'");
  EXPECT_EQ(app.run(query), Lines{"{'h': 1}"});
  app.session.connection().run("SET default_null_order = 'NULLS_FIRST'");
  EXPECT_EQ(app.run("SELECT list_sort([range, NULL]) AS l FROM range(1)"),
            Lines{"{'l': [NULL, 0]}"});
}

TEST(Spreading, AnErrorInAQueryKeepsItsCause) {
  for (const char* spread : {"spark.faro.sql.spread=auto", "spark.faro.sql.spread=always"}) {
    Application app("local[2,3]", {spread});
    EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"x9000"}, [&] {
      app.run("SELECT if(range = 9000, 'x9000', '1')::INTEGER FROM range(10000)");
    }));
    EXPECT_TRUE(
        fails_with(ErrorCode::invalid_argument, {"absent"}, [&] { app.run("FROM absent"); }));
    EXPECT_EQ(app.run("SELECT 1 AS one"), Lines{"{'one': 1}"});
  }
}

TEST(Spreading, AKilledExecutorsStagesRunAgain) {
  Application app(kTwoProcesses, kAllHashed);
  app.add_tripwire("kills", {test::Fault::Kind::kill, 0});
  EXPECT_EQ(app.run("SELECT sum(c) AS s FROM (SELECT count(*) AS c FROM range(50000) a JOIN "
                    "range(50000) b USING (range) GROUP BY range % 100) WHERE kills(c::VARCHAR)"),
            Lines{"{'s': 50000}"});
  EXPECT_TRUE(std::filesystem::exists(app.folder.path() + "/kills"));
}

TEST(Spreading, ARunningQueryCanBeCancelled) {
  for (const char* master : {"local[2]", kTwoProcesses}) {
    Application app(master, {"spark.faro.sql.spread=auto"});
    app.add_tripwire("starts", {test::Fault::Kind::fill, 0});
    auto endless = std::async(std::launch::async, [&] {
      app.run("SELECT count(*) FROM range(1000000000000) WHERE starts(range::VARCHAR)");
    });
    ASSERT_TRUE(
        test::eventually([&] { return std::filesystem::exists(app.folder.path() + "/starts"); }));
    app.context.cancel_all_jobs();
    EXPECT_TRUE(fails_with(ErrorCode::cancelled, {}, [&] { endless.get(); }));
    test::free_disk();
    EXPECT_EQ(app.run("SELECT count(*) AS c FROM range(1000000)"), Lines{"{'c': 1000000}"});
  }
}

TEST(Spreading, AJoinLargerThanMemoryFinishes) {
  Application app("local-cluster[2,1,64]", {"spark.sql.shuffle.partitions=12"});
  const std::string side =
      "(SELECT range AS k, repeat('x', 100) || range AS s FROM range(1000000))";
  EXPECT_EQ(app.run(fmt::format("SELECT count(*) AS c FROM {0} a JOIN {0} b USING (k) "
                                "WHERE a.s >= b.s",
                                side)),
            Lines{"{'c': 1000000}"});
}

}  // namespace
}  // namespace faro::sql
