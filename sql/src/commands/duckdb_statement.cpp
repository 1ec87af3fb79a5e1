#include "commands/duckdb_statement.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>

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

Query plan_lines(const std::string& plan) {
  std::vector<std::string> rows;
  for (std::string_view rest = plan; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rows.push_back("(" + quote_text(line) + ")");
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return {fmt::format("SELECT * FROM (VALUES {}) AS plans(plan)", join(rows))};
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
// give such a query a text that may be nested.
Query pivoted_table(Connection& connection, const std::string& query) {
  static std::atomic<std::uint64_t> last = 0;
  const std::string name = fmt::format("faro_pivot_{}", ++last);
  connection.run(fmt::format("CREATE TEMP TABLE {} AS {}", name, query));
  return {"SELECT * FROM " + name};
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
    return pivoted_table(connection, statement);
  connection.run(statement);
  return std::nullopt;
}

}  // namespace faro::sql
