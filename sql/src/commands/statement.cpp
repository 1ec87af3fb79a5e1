#include "commands/statement.h"

#include <fmt/core.h>

#include <array>

#include "commands/clauses.h"
#include "commands/commands.h"
#include "commands/duckdb_statement.h"
#include "faro/base/text.h"

namespace faro::sql {
namespace {

using dialect::Tokens;

struct StatementStart {
  std::string_view words;
  Action (*parse)(Tokens&);
};

template <Action (*Parse)(Tokens&, bool), bool Flag>
Action parse_with(Tokens& tokens) {
  return Parse(tokens, Flag);
}

// faro plans from the files themselves, so there are no statistics to keep.
Action parse_analyze(Tokens& tokens) {
  const Name name = tokens.qualified_name();
  take_partition(tokens);
  tokens.expect("COMPUTE STATISTICS");
  if (tokens.accept("FOR COLUMNS")) {
    for (bool more = true; more; more = tokens.accept(",")) tokens.name();
  } else if (!tokens.accept("FOR ALL COLUMNS")) {
    tokens.accept("NOSCAN");
  }
  return without_rows(tokens, [=](Catalog& catalog) { catalog.get(name); });
}

// The first whose words come next is taken.
constexpr auto kStatements = std::to_array<StatementStart>({
    {"ALTER DATABASE", parse_alter_database},
    {"ALTER NAMESPACE", parse_alter_database},
    {"ALTER SCHEMA", parse_alter_database},
    {"ALTER TABLE", parse_with<parse_alter, false>},
    {"ALTER VIEW", parse_with<parse_alter, true>},
    {"ANALYZE TABLE", parse_analyze},
    {"CACHE LAZY TABLE", parse_with<parse_cache, true>},
    {"CACHE TABLE", parse_with<parse_cache, false>},
    {"CLEAR CACHE", parse_clear_cache},
    {"CREATE DATABASE", parse_create_database},
    {"CREATE NAMESPACE", parse_create_database},
    {"CREATE SCHEMA", parse_create_database},
    {"CREATE EXTERNAL TABLE", parse_with<parse_create_table, true>},
    {"CREATE TABLE", parse_with<parse_create_table, false>},
    {"CREATE", parse_create_view},
    {"DESC", parse_describe},
    {"DESCRIBE", parse_describe},
    {"DROP DATABASE", parse_drop_database},
    {"DROP NAMESPACE", parse_drop_database},
    {"DROP SCHEMA", parse_drop_database},
    {"DROP TABLE", parse_with<parse_drop, false>},
    {"DROP VIEW", parse_with<parse_drop, true>},
    {"EXPLAIN", parse_explain},
    {"INSERT INTO", parse_with<parse_insert, false>},
    {"INSERT OVERWRITE", parse_with<parse_insert, true>},
    {"MSCK REPAIR TABLE", parse_repair},
    {"REFRESH TABLE", parse_refresh},
    {"REPAIR TABLE", parse_repair},
    {"SHOW CREATE TABLE", parse_show_create},
    {"SHOW", parse_show},
    {"TRUNCATE TABLE", parse_truncate},
    {"UNCACHE TABLE", parse_uncache},
    {"USE", parse_use},
});

[[noreturn]] void refuse_unknown_statement(const std::array<dialect::Token, 5>& first) {
  std::size_t last = 0;
  constexpr std::string_view kLeadOn =
      "ALTER ANALYZE CREATE DROP GLOBAL LOAD MERGE OR REFRESH REPLACE SHOW TEMP TEMPORARY";
  while (last + 1 < first.size() && first[last].is_one_of(kLeadOn) &&
         first[last + 1].kind == dialect::Token::Kind::word)
    ++last;
  const dialect::Place place{first[0].place.text, first[0].place.start, first[last].place.end};
  dialect::refuse_at(place, fmt::format("faro has no statement {} in Spark's dialect",
                                        quote(place.spelling(), 60)));
}

}  // namespace

Action without_rows(const Tokens& tokens, std::function<void(Catalog&)> run) {
  tokens.expect_end();
  return [run = std::move(run)](Catalog& catalog) {
    run(catalog);
    return Answer();
  };
}

Action parse_statement(Tokens& tokens) {
  if (tokens.peek().is(";") || tokens.peek().kind == dialect::Token::Kind::end)
    return without_rows(tokens, [](Catalog&) {});
  tokens.set_with_aside();
  if (dialect::starts_a_query(tokens))
    return [&tokens](Catalog& catalog) { return catalog.query(tokens); };
  const std::array first{tokens.peek(), tokens.peek(1), tokens.peek(2), tokens.peek(3),
                         tokens.peek(4)};
  for (const StatementStart& start : kStatements) {
    if (!tokens.accept(start.words)) continue;
    if (Action action = start.parse(tokens)) return action;
    break;
  }
  refuse_unknown_statement(first);
}

std::optional<Query> run_statement(SessionState& session, std::string_view text) {
  const auto locked = session.lock();
  if (session.dialect() == Dialect::duckdb) return run_duckdb_statement(session, text);
  const std::string statement = with_variables(session, text);
  if (Answer answer; run_setting(session, statement, answer)) return answer;
  Tokens tokens(statement);
  const Action action = parse_statement(tokens);
  Catalog catalog(session);
  return action(catalog);
}

}  // namespace faro::sql
