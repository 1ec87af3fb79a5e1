// faro's half of compare.py. It answers each line of its input with one of words in hexadecimal.
//   rows              the table of functions: each row's role, names and parameters
//   zone NAME         sets the session's time zone
//   table QUERY       makes that the table t
//   query QUERY       its columns' names, their types, and its rows
//   each EXPRESSION   the same for each row of t, where a row that fails is "!"
// The first word of an answer is "ok", "refused" or "broken".

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "dialect/translate.h"
#include "duck/database.h"
#include "duck/sql_text.h"
#include "faro/base/detail/hex.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/native.h"
#include "functions/table.h"
#include "support/temp_dir.h"

namespace faro::sql::dialect {
namespace {

using Words = std::vector<std::string>;

class Probe final : public Names {
 public:
  Probe() { add_natives(database_); }

  Words answer(std::string_view request, std::string_view text) {
    Words words;
    is_translated_ = false;
    try {
      if (request == "rows") words = rows();
      if (request == "zone") connection_.run("SET TimeZone = " + quote_text(text));
      if (request == "table") make_table(text);
      if (request == "query") words = query(text);
      if (request == "each") words = each(text);
    } catch (const Error& error) {
      // DuckDB must understand all that the translation writes.
      const bool is_broken = is_translated_ && error.code() != ErrorCode::bad_data;
      return {is_broken ? "broken" : "refused", error.what()};
    }
    words.insert(words.begin(), "ok");
    return words;
  }

  Relation table(std::span<const std::string> name) override {
    if (name.back() != "t") refuse("there is no such table");
    return {"SELECT * FROM t", schema_};
  }
  std::optional<Term> call(const Call& /*call*/) override { return {}; }

 private:
  static Words rows() {
    Words words;
    for (const Group* group : function_groups()) {
      for (const Function& row : group->rows)
        words.push_back(
            fmt::format("{}\t{}\t{}", static_cast<int>(group->role), row.names, row.parameters));
    }
    return words;
  }

  Relation translated(std::string_view text) {
    Tokens tokens(text);
    Relation relation = translate_query(tokens, *this);
    tokens.expect_end();
    return relation;
  }

  static std::string numbered(const Relation& relation) {
    Words names;
    while (names.size() < relation.schema.size()) names.push_back(fmt::format("c{}", names.size()));
    return fmt::format("({}) r({})", relation.sql, join(names));
  }

  void make_table(std::string_view text) {
    const Relation relation = translated(text);
    connection_.run("CREATE OR REPLACE TABLE t AS SELECT * FROM " + numbered(relation));
    schema_ = relation.schema;
  }

  // As Spark's half shows a value.
  static std::string shown(Term term) {
    if (term.type.kind == Kind::binary) term = call_function("hex", {term});
    return "coalesce('=' || " + cast(term, Kind::string).sql + ", 'null')";
  }

  // Executors run this text, so every other query goes that way. The driver runs what has none.
  std::string exported(const std::string& query) {
    try {
      const std::string text = connection_.texts("EXPLAIN (SQL) " + query).at(0).at(1);
      return text.find('\0') == std::string::npos ? text : query;
    } catch (const Error&) {
      return query;
    }
  }

  Words run(const Schema& schema, const std::string& values, const std::string& texts) {
    Words names;
    Words types;
    is_translated_ = true;
    const Schema actual = schema_of(connection_.describe(values));
    for (std::size_t i = 0; i < schema.size(); ++i) {
      if (!equal_ignoring_case(type_sql(actual[i].type), type_sql(schema[i].type)))
        refuse(fmt::format("DuckDB gives {} for {}", actual[i].type.text(), schema[i].type.text()));
      names.push_back(schema[i].name);
      types.push_back(schema[i].type.text());
    }
    Words words{join(names, "|"), join(types, "|")};
    for (const auto& row : connection_.texts(++queries_ % 2 == 0 ? exported(texts) : texts))
      words.push_back(join(row, "|"));
    return words;
  }

  Words query(std::string_view text) {
    const Relation relation = translated(text);
    Words texts;
    for (const Field& field : relation.schema)
      texts.push_back(shown({fmt::format("c{}", texts.size()), field.type}));
    return run(relation.schema, relation.sql,
               fmt::format("SELECT {} FROM {}", join(texts), numbered(relation)));
  }

  Words each(std::string_view text) {
    Tokens tokens(text);
    const Term term = translate_expression(tokens, *this, [&](std::span<const std::string> path) {
      const auto found = std::ranges::find(schema_, path[0], &Field::name);
      if (found == schema_.end()) refuse("there is no such column");
      return Term{fmt::format("c{}", found - schema_.begin()), found->type, found->name};
    });
    tokens.expect_end();
    return run({{term.name, term.type}}, fmt::format("SELECT {} FROM t", term.sql),
               fmt::format("SELECT coalesce(TRY({}), '!') FROM t ORDER BY c0", shown(term)));
  }

  test::TempDir folder_;
  Database database_{{.memory = 512 * kMiB, .spill_folder = folder_.path(), .time_zone = "UTC"}};
  Connection connection_{database_};
  Schema schema_;
  std::size_t queries_ = 0;
  bool is_translated_ = false;
};

}  // namespace
}  // namespace faro::sql::dialect

int main() {
  faro::sql::dialect::Probe probe;
  for (std::string request, text; std::cin >> request && std::getline(std::cin, text);) {
    for (const std::string& word : probe.answer(request, faro::trim(text)))
      std::cout << faro::to_hex(faro::as_bytes(word)) << ' ';
    std::cout << '\n' << std::flush;
  }
}
