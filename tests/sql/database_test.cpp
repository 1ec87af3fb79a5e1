#include <gtest/gtest.h>

#include "duck/database.h"
#include "duck/sql_text.h"
#include "support/errors.h"
#include "support/temp_dir.h"

namespace faro::sql {
namespace {

using test::fails_with;
using Rows = std::vector<std::vector<std::string>>;

class Duck : public testing::Test {
 protected:
  test::TempDir folder;
  Database database{{.memory = 256 * kMiB, .spill_folder = folder.path(), .time_zone = "UTC"}};
  Connection connection{database};
};

TEST_F(Duck, EachOfSparksTypesGoesThroughDdlAndDuckDb) {
  const Schema schema = parse_schema(
      "a byte, b SHORT, c int, d long, e float, f double, g decimal(20, 3), h string, i binary, j "
      "boolean, "
      "k date, l timestamp, m timestamp_ntz, `n, ``\"o` array<map<string, struct<p: int, `q r`: "
      "array<date>>>>");
  EXPECT_EQ(schema.back().name, "n, `\"o");
  EXPECT_EQ(parse_schema(schema_text(schema)), schema);
  EXPECT_EQ(schema_of(connection.describe(empty_query(schema))), schema);
  for (const char* bad :
       {"", "a", "a INT,", "a INT b INT", "a INT, A INT", "a ARRAY<INT", "a DECIMAL(39)", "`a INT"})
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"needs"}, [&] { parse_schema(bad); }))
        << bad;
}

TEST_F(Duck, ATextStaysAText) {
  const std::string text("'; DROP \\' \"\0--\n", 15);
  EXPECT_EQ(connection.texts("SELECT " + quote_text(text)), Rows{{text}});
  const std::string without_nul = text.substr(0, text.find('\0'));
  EXPECT_EQ(connection.texts("SELECT " + quote_text(without_nul)), Rows{{without_nul}});
}

TEST_F(Duck, ATableGivesTheColumnsThatAreAskedFor) {
  Connection other(database);
  for (const auto& [items, expected] :
       {std::pair{"max(b)", "a long text 999"}, {"count(*)::VARCHAR", "5000"}}) {
    const auto source =
        other.query("SELECT range AS a, 'a long text ' || range AS b FROM range(5000)");
    connection.bind_table(1, table_of(*source, source->columns()));
    EXPECT_EQ(connection.texts(std::string("SELECT ") + items + " FROM faro_table(1)"),
              Rows{{expected}});
  }
}

TEST_F(Duck, AnErrorKeepsItsKindAlsoInMidStream) {
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"nothing"},
                         [&] { connection.describe("SELECT nothing"); }));
  EXPECT_TRUE(
      fails_with(ErrorCode::invalid_argument, {"SELEC"}, [&] { connection.run("SELEC 1"); }));
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"late"}, [&] {
    connection.texts(
        "SELECT (CASE WHEN range < 900000 THEN '1' ELSE 'late' END)::INT::VARCHAR FROM "
        "range(1000000)");
  }));
  struct Failing final : ChunkSource {
    const Chunk* next() override { throw Error(ErrorCode::fetch_failed, "on cue"); }
  } failing;
  connection.bind_table(1, table_of(failing, connection.describe("SELECT 'a'")));
  EXPECT_TRUE(fails_with(ErrorCode::fetch_failed, {"on cue"},
                         [&] { connection.texts("FROM faro_table(1)"); }));
}

TEST_F(Duck, AFlagInterruptsAQuery) {
  FixedBudget memory(kMiB, kMiB);
  CancelFlag cancel;
  const ScanScope scope{memory, cancel};
  connection.set_scope(&scope);
  cancel.cancel();
  EXPECT_TRUE(fails_with(ErrorCode::cancelled, {}, [&] {
    connection.run("SELECT sum(hash(range)) FROM range(1e15::BIGINT)");
  }));
  connection.set_scope(nullptr);
}

}  // namespace

}  // namespace faro::sql
