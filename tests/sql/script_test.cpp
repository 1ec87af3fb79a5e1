#include "session/script.h"

#include <gtest/gtest.h>

#include "support/errors.h"

namespace faro::sql {
namespace {

TEST(Scripts, OnlyABareSemicolonEndsAStatement) {
  for (const std::string_view statement :
       {"a ';'';'", R"(a ";"";")", "a `;`", R"(a E'\';')", R"(a '\')", "a $$;$$", "a $x$;$$;$x$",
        "a $1 b$c$", "a -- ;\n", "a /* ; /* ; */ ; */", "type'\\'", ""}) {
    const std::string text = std::string(statement) + "; b";
    std::string_view script = text;
    EXPECT_EQ(take_statement(script, Dialect::duckdb), statement);
    EXPECT_EQ(script, " b");
  }
  for (std::string_view unfinished : {"a ';", "a /* /* */ ;", "a $x$ ;", "a -- ;", "a"})
    EXPECT_EQ(take_statement(unfinished, Dialect::duckdb), std::nullopt);
}

TEST(Scripts, SparksDialectHasOtherQuotes) {
  for (const std::string_view statement :
       {R"(a '\';')", R"(a "\";")", R"(a r'\')", "a $$", "`;`"}) {
    const std::string text = std::string(statement) + "; b";
    std::string_view script = text;
    EXPECT_EQ(take_statement(script, Dialect::spark), statement);
    EXPECT_EQ(script, " b");
  }
}

TEST(Scripts, ABareStatementHasNoCommentsAroundIt) {
  EXPECT_EQ(bare_statement(" -- x\n a /* y */ b ; -- z"), "a /* y */ b");
  EXPECT_EQ(bare_statement("/* x */ ;"), "");
}

TEST(Scripts, AViewOfFilesIsRead) {
  const FileView view =
      parse_file_view(
          R"(create or replace temp view `a``b` (n DECIMAL(3,1)) using CSV options (PATH 'it''s', header = true, "sep" ";"))")
          .value_or(FileView{});
  EXPECT_EQ(view.name, "a`b");
  EXPECT_TRUE(view.replace);
  EXPECT_EQ(view.files.format, "CSV");
  EXPECT_EQ(schema_text(view.files.schema), "n DECIMAL(3,1)");
  EXPECT_EQ(view.files.options, (Options{{"path", "it's"}, {"header", "true"}, {"sep", ";"}}));
  EXPECT_FALSE(parse_file_view("CREATE VIEW v (a) AS FROM t JOIN u USING (a)"));
  EXPECT_TRUE(test::fails_with(ErrorCode::invalid_argument, {"expected )", "sep"}, [] {
    parse_file_view("CREATE VIEW v USING csv OPTIONS (path 'x' sep ';')");
  }));
}

}  // namespace
}  // namespace faro::sql
