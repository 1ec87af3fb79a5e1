#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "dialect/translate.h"
#include "duck/database.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/native.h"
#include "functions/parameters.h"
#include "functions/table.h"
#include "support/paths.h"
#include "support/temp_dir.h"

namespace faro::sql::dialect {
namespace {

std::string source_file(const std::string& path) {
  return (std::ostringstream() << std::ifstream(test::source_path(path)).rdbuf()).str();
}

class FunctionTable : public testing::Test, public Names {
 protected:
  FunctionTable() { add_natives(database_); }

  Relation table(std::span<const std::string> /*name*/) override { refuse("there is no table"); }
  std::optional<Term> call(const Call& /*call*/) override { return {}; }

  Term translated(std::string_view text) {
    Tokens tokens(text);
    return translate_expression(tokens, *this, [](std::span<const std::string> path) {
      return Term{path[0], Kind::int32, path[0]};
    });
  }

  // Such as "INT 3", or "ERROR" and the message.
  std::string answer(std::string_view text) {
    try {
      const Term term = translated(text);
      const std::string query = "SELECT coalesce(" + cast(term, Kind::string).sql + ", 'NULL')";
      return term.type.text() + " " + connection_.texts(query).at(0).at(0);
    } catch (const Error& error) {
      return std::string("ERROR ") + error.what();
    }
  }

 private:
  test::TempDir folder_;
  Database database_{
      {.memory = 256 * kMiB, .spill_folder = folder_.path(), .time_zone = "America/New_York"}};
  Connection connection_{database_};
};

TEST_F(FunctionTable, GivesTheAnswersThatSparkGave) {
  std::size_t cases = 0;
  for (const std::string& line : split_list(source_file("tests/sql/function_cases.txt"), '\n')) {
    if (line.starts_with('#')) continue;
    const std::size_t arrow = line.rfind(" ==> ");
    const std::string wanted = line.substr(arrow + 5);
    const std::string found = answer(line.substr(0, arrow));
    EXPECT_EQ(wanted.starts_with("ERROR") ? found.substr(0, wanted.size()) : found, wanted) << line;
    ++cases;
  }
  EXPECT_GT(cases, 50U);
}

TEST_F(FunctionTable, NestingDoesNotMultiplyTheSql) {
  for (const std::string after : {" BETWEEN 1 AND 2)", " <=> nullif(x, 1))"}) {
    std::string text = "x";
    for (int depth = 0; depth < 25; ++depth)
      text = "int(nullif(cast(nanvl(" + text + ", 1) AS DECIMAL(9,2)), 3)" + after;
    EXPECT_LT(translated(text).sql.size(), 50'000U);
  }
}

TEST_F(FunctionTable, ARandomValueIsDrawnOnce) {
  EXPECT_EQ(
      answer("forall(sequence(1, 200), i -> nullif(int(rand() * 2) + i - i, 1) <=> 1 = false)"),
      "BOOLEAN true");
}

TEST_F(FunctionTable, TheManualListsIt) {
  std::vector<std::string_view> titles;
  std::map<std::string_view, std::set<std::string>> names;
  for (const Group* group : function_groups()) {
    if (!names.contains(group->title)) titles.push_back(group->title);
    for (const Function& row : group->rows) {
      for (const std::string_view name : words_of(row.names))
        names[group->title].insert("`" + std::string(name) + "`");
    }
  }
  std::string list;
  for (const std::string_view title : titles) {
    std::string line;
    list += "\n### " + std::string(title) + "\n\n";
    for (const std::string& name : names[title]) {
      if (line.size() + name.size() >= 100) list += std::exchange(line, "") + "\n";
      line += (line.empty() ? "" : " ") + name;
    }
    list += line + "\n";
  }
  EXPECT_TRUE(source_file("docs/functions.md").ends_with("\n## The list\n" + list))
      << "docs/functions.md must end with this:\n## The list\n"
      << list;
}

}  // namespace
}  // namespace faro::sql::dialect
