#include "commands/duckdb_statement.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "commands/answers.h"
#include "commands/commands.h"
#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "run/run.h"
#include "run/stored_table.h"
#include "session/script.h"

namespace faro::sql {
namespace {

void create_file_view(SessionState& session, FileView view) {
  const std::string same_name =
      "SELECT view_name FROM duckdb_views() WHERE NOT internal AND lower(view_name) = lower(" +
      quote_text(view.name) + ")";
  if (!view.replace && !session.connection().texts(same_name).empty()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the view {} exists; write CREATE OR REPLACE", quote(view.name)));
  }
  session.set_view(view.name, load_files(session, std::move(view.files)));
}

bool starts_a_query(std::string_view text) {
  constexpr auto kFirstWords = std::to_array<std::string_view>(
      {"SELECT", "WITH", "FROM", "VALUES", "TABLE", "PIVOT", "UNPIVOT"});
  Token first = take_token(text);
  while (first.is("(")) first = take_token(text);
  return std::ranges::any_of(kFirstWords, [&](std::string_view word) { return first.is(word); });
}

Query explain_statement(SessionState& session, const std::string& statement,
                        std::string_view subject) {
  if (starts_a_query(subject)) return plan_lines(explain(session, {std::string(subject)}));
  write_stored_tables(session, statement);
  std::string plan;
  for (const auto& row : session.connection().texts(statement)) plan += row.back() + "\n";
  return plan_lines(plan);
}

// DuckDB makes several statements of a PIVOT whose columns come from its rows. Only a table can
// give such a query a text that may be nested. It is stored, so that it goes with its last reader.
Query pivoted_table(SessionState& session, const std::string& query) {
  Connection& connection = session.connection();
  connection.run("CREATE TEMP TABLE faro_pivot AS " + query);
  const auto drop = [&] { connection.run("DROP TABLE temp.main.faro_pivot"); };
  std::optional<Query> stored;
  try {
    const Query rows{"SELECT * FROM temp.main.faro_pivot"};
    stored = store(session, chunk_node(session, rows), session.describe(rows));
    write_stored_tables(session, stored->text);
  } catch (...) {
    drop();
    throw;
  }
  drop();
  return *std::move(stored);
}

bool has_failed(Connection& connection) {
  try {
    connection.run("SELECT 1");
    return false;
  } catch (const Error&) {
    return true;
  }
}

// A ROLLBACK brings old views back, so their tables must live until the transaction ends. So does
// the COMMIT of a transaction that has failed.
void run_transaction_statement(SessionState& session, std::string_view statement) {
  const std::string text(statement);
  const Token verb = take_token(statement);
  const bool undoes = verb.is("ROLLBACK") || verb.is("ABORT") || has_failed(session.connection());
  session.connection().run(text);
  auto before = std::exchange(session.views_before_transaction, std::nullopt);
  if (verb.is("BEGIN") || verb.is("START")) {
    session.views_before_transaction = session.views().all();
  } else if (undoes && before) {
    session.views().assign(*std::move(before));
  }
}

// The session forgets those of its views that the statement drops or replaces.
void run_definition(SessionState& session, const std::string& statement) {
  const std::string views =
      "SELECT view_name, sql FROM duckdb_views() WHERE database_name = 'temp'";
  const auto before = session.connection().texts(views);
  session.connection().run(statement);
  const auto after = session.connection().texts(views);
  for (const auto& view : before) {
    if (std::ranges::find(after, view) == after.end())
      session.views().set(to_lower(view[0]), nullptr);
  }
}

bool names_a_spark_setting(std::string_view statement) {
  const Token verb = take_token(statement);
  return (verb.is("SET") || verb.is("RESET")) && take_token(statement).is("spark") &&
         take_token(statement).is(".");
}

}  // namespace

std::optional<Query> run_duckdb_statement(SessionState& session, std::string_view text) {
  if (text.find('\0') != std::string_view::npos || !is_utf8(text)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the statement {} has a NUL or is not UTF-8", quote(text)));
  }
  const std::string statement(bare_statement(text));
  if (statement.empty()) return std::nullopt;
  if (std::string_view all = statement; take_statement(all, Dialect::duckdb)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} has several statements; give one at a time", quote(text)));
  }
  if (Answer answer; names_a_spark_setting(statement) && run_setting(session, statement, answer))
    return answer;
  if (std::optional<FileView> view = parse_file_view(statement)) {
    create_file_view(session, std::move(*view));
    return std::nullopt;
  }
  if (std::string_view subject = statement; take_token(subject).is("EXPLAIN"))
    return explain_statement(session, statement, subject);

  Connection& connection = session.connection();
  const duckdb_statement_type type = connection.statement_type(statement);
  if (type == DUCKDB_STATEMENT_TYPE_SELECT) return Query{statement};
  write_stored_tables(session, statement);
  if (type == DUCKDB_STATEMENT_TYPE_MULTI && starts_a_query(statement))
    return pivoted_table(session, statement);
  if (type == DUCKDB_STATEMENT_TYPE_TRANSACTION) {
    run_transaction_statement(session, statement);
  } else if ((type == DUCKDB_STATEMENT_TYPE_CREATE || type == DUCKDB_STATEMENT_TYPE_DROP) &&
             !session.views().all().empty()) {
    run_definition(session, statement);
  } else {
    connection.run(statement);
  }
  return std::nullopt;
}

}  // namespace faro::sql
