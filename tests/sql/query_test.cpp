#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "faro/base/text.h"
#include "faro/core/context.h"
#include "faro/sql/files.h"
#include "support/paths.h"
#include "support/temp_dir.h"

namespace faro::sql {
namespace {

/// A statement of a file in queries/, and the lines after it. ask_spark.py has the format.
struct QueryCase {
  std::string statement;
  bool ordered = false;
  std::vector<std::string> answer{};
};

std::vector<QueryCase> query_cases(std::string_view name) {
  std::vector<QueryCase> cases;
  std::ifstream file(test::source_path(fmt::format("tests/sql/queries/{}.txt", name)));
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('>')) {
      cases.push_back({line.substr(line.find(' ') + 1), line.starts_with(">>")});
    } else if (!line.empty() && !line.starts_with('#')) {
      cases.back().answer.push_back(line);
    }
  }
  return cases;
}

std::string times(int count, std::string_view text) {
  std::string all;
  for (int i = 0; i < count; ++i) all += fmt::format(fmt::runtime(text), i, i + 1);
  return all;
}

class QuerySession {
 public:
  explicit QuerySession(const char* spread = "never") : context_(settings(spread)) {
    for (const QueryCase& view : query_cases("tables")) session_.sql(view.statement);
  }

  /// In the lines of a file of cases. An error is one line that starts with "! ".
  std::vector<std::string> answer(const std::string& statement, bool ordered = false) {
    try {
      const DataFrame result = session_.sql(statement);
      std::vector<std::string> lines{heading(result.schema())};
      for (const Row& row : result.collect()) lines.push_back(row_line(row));
      if (!ordered) std::sort(lines.begin() + 1, lines.end());
      return lines;
    } catch (const Error& error) {
      return {std::string("! ") + error.what()};
    }
  }
  std::string last_line(const std::string& statement) { return answer(statement).back(); }

 private:
  Conf settings(const char* spread) const {
    Conf conf;
    conf.set("spark.master", "local[2]");
    conf.set("spark.sql.session.timeZone", "UTC");
    conf.set("spark.sql.warehouse.dir", warehouse_.path());
    conf.set("spark.sql.shuffle.partitions", "3");
    conf.set("spark.faro.sql.spread", spread);
    return conf;
  }

  static std::string heading(const Schema& schema) {
    std::vector<std::string> columns;
    for (const Field& field : schema) {
      std::string type = to_lower(field.type.text());
      std::erase_if(type, [](char c) { return c == ' ' || c == '`'; });
      columns.push_back(field.name + " " + type);
    }
    return ": " + join(columns, " | ");
  }

  static std::string row_line(const Row& row) {
    std::vector<std::string> cells(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) cells[i] = row[i].text();
    std::string line = "[" + join(cells) + "]";
    for (std::size_t at = 0; (at = line.find("NULL", at)) != std::string::npos;)
      line.replace(at, 4, "null");
    return line;
  }

  test::TempDir warehouse_;
  Context context_;
  Session session_{context_};
};

class QueryFile : public testing::TestWithParam<std::tuple<std::string, std::string>> {};

TEST_P(QueryFile, GivesSparksAnswers) {
  const auto& [file, spread] = GetParam();
  QuerySession session(spread.c_str());
  const std::vector<QueryCase> cases = query_cases(file);
  ASSERT_FALSE(cases.empty());
  for (const auto& [statement, ordered, wanted] : cases) {
    const std::vector<std::string> found = session.answer(statement, ordered);
    const bool must_fail = wanted.size() == 1 && !wanted[0].starts_with(':');
    // The lines after the first show the statement, which could have the words too.
    const std::string message = found[0].substr(0, found[0].find('\n'));
    EXPECT_TRUE(must_fail ? message.starts_with('!') &&
                                message.find(wanted[0].substr(2)) != std::string::npos
                          : found == wanted)
        << "> " << statement << "\ngives " << join(found, " ") << "\nnot   " << join(wanted, " ");
  }
}

INSTANTIATE_TEST_SUITE_P(Queries, QueryFile,
                         testing::Combine(testing::Values("expressions", "select", "groups",
                                                          "joins", "corners", "aggregates",
                                                          "nested", "json"),
                                          testing::Values("never", "always")),
                         [](const auto& test) {
                           return std::get<0>(test.param) + "_spread_" + std::get<1>(test.param);
                         });

TEST(Queries, AnErrorShowsItsPlace) {
  QuerySession session;
  EXPECT_EQ(session.last_line("SELECT a,\n\t'é', t.bb + 1\nFROM t"),
            "! line 2, column 7: there is no column \"t.bb\"; did you mean \"t.b\" or \"t.a\" or "
            "\"t.s\"?\n"
            "   'é', t.bb + 1\n"
            "        ^^^^");
  const std::string wide =
      session.last_line("SELECT " + times(100, "1, ") + "z" + times(100, ", 1"));
  EXPECT_TRUE(wide.starts_with("! line 1, column 308: ")) << wide;
  EXPECT_LT(wide.size(), 300U);
}

TEST(Queries, ReadsWhatTheCatalogHas) {
  QuerySession session;
  session.answer("CREATE TABLE kept (a INT)");
  session.answer("WITH x(c) AS (SELECT 1), y AS (FROM x) INSERT INTO kept SELECT c + 1 FROM y");
  EXPECT_EQ(session.last_line("SELECT default.kept.a, spark_catalog.default.kept.* FROM kept"),
            "[2, 2]");
  EXPECT_TRUE(session.last_line("SELECT other.kept.a FROM kept").starts_with("! "));
}

TEST(Queries, LongChainsStayLow) {
  QuerySession session;
  EXPECT_EQ(session.last_line("SELECT count(*) FROM range(9999) WHERE " +
                              times(1100, "id = {0} OR ") + "false"),
            "[1100]");
  EXPECT_EQ(session.last_line("SELECT sum(x) FROM (" + times(1000, "SELECT {0} x UNION ALL ") +
                              "SELECT 0L)"),
            "[499500]");
  EXPECT_EQ(session.last_line("SELECT sum(x) FROM VALUES " + times(2000, "({0}, 'a'), ") +
                              "(0, NULL) v(x, y)"),
            "[1999000]");
}

TEST(Queries, ALongUnionDropsDuplicates) {
  QuerySession session;
  EXPECT_EQ(session.last_line("SELECT count(*) FROM (" + times(130, "SELECT {0} DIV 3 UNION ") +
                              "SELECT 0)"),
            "[44]");
}

TEST(Queries, NestingDoesNotMultiplyTheWork) {
  QuerySession session;
  EXPECT_EQ(session.last_line("SELECT z FROM (SELECT id a0, " + times(40, "a{0} + a{0} a{1}, ") +
                              "a40 z FROM range(1, 2))"),
            "[1099511627776]");
  EXPECT_EQ(session.last_line("SELECT " + times(25, "CASE ") + "id" +
                              times(25, " WHEN 0 THEN 1 WHEN 1 THEN 0 END") + " x FROM range(1)"),
            "[1]");
  EXPECT_EQ(
      session.last_line(times(50, "SELECT id + 1 id FROM (") + "SELECT 0 id" + times(50, ")")),
      "[50]");
}

TEST(Queries, RefusesWhatPassesALimit) {
  constexpr int kMany = 20000;
  QuerySession session;
  for (const std::string& deep :
       {"SELECT " + times(kMany, "("), times(kMany, "(") + "SELECT",
        "SELECT * FROM " + times(kMany, "("), "SELECT " + times(kMany, "NOT "),
        "SELECT " + times(kMany, "- "), "SELECT " + times(kMany, "f("),
        "SELECT 1" + times(kMany, " + 1"), "SELECT a" + times(kMany, "[0]"),
        "SELECT 1" + times(kMany, " EXCEPT SELECT 1"), "SELECT 1 FROM t" + times(kMany, ", t"),
        times(kMany, "WITH x AS ("), "SELECT 1 GROUP BY " + times(kMany, "GROUPING SETS (")}) {
    const std::string error = session.last_line(deep);
    EXPECT_NE(error.find("nested too deeply"), std::string::npos) << error;
  }
  EXPECT_NE(session.last_line("SELECT 1 FROM t GROUP BY CUBE(" + times(12, "a + {0}, ") + "b)")
                .find("at most 4096 grouping sets"),
            std::string::npos);
  EXPECT_NE(session.last_line("SELECT '" + std::string(16 << 20, 'a') + "'").find("at most 16"),
            std::string::npos);
}

}  // namespace
}  // namespace faro::sql
