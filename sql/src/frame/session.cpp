#include <fmt/core.h>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/sql/files.h"
#include "frame/frame.h"
#include "frame/internals.h"

namespace faro::sql {
namespace {

std::string without_semicolons(std::string_view text) {
  for (text = trim(text); text.ends_with(';'); text = trim(text)) text.remove_suffix(1);
  return std::string(text);
}

duckdb_statement_type statement_type(Connection& connection, const std::string& text) {
  Owned<duckdb_prepared_statement, duckdb_destroy_prepare> prepared;
  if (duckdb_prepare(connection.get(), text.c_str(), prepared.place()) != DuckDBSuccess)
    connection.describe(text);  // Throws the reason.
  return duckdb_prepared_statement_type(prepared.get());
}

Query plan_as_rows(Connection& connection, const std::string& explain) {
  std::vector<std::string> rows;
  for (const auto& row : connection.texts(explain))
    rows.push_back("(" + quote_text(row.back()) + ")");
  return {fmt::format("SELECT * FROM (VALUES {}) AS plans(plan)", join(rows)), {}};
}

// A comment may follow the semicolon, and the text must fit between parentheses.
std::string as_subquery(Connection& connection, const std::string& query) {
  if (query.find(';') == std::string::npos) return query;
  return connection
      .texts(fmt::format("SELECT json_deserialize_sql(json_serialize_sql({}))", quote_text(query)))
      .at(0)
      .at(0);
}

// From "CREATE TEMP VIEW name (columns) AS query;".
std::string view_as_cte(std::string_view create) {
  create.remove_prefix(create.find("VIEW ") + std::string_view("VIEW ").size());
  constexpr std::string_view kAs = " AS ";
  std::size_t at = 0;
  for (bool quoted = false; quoted || !create.substr(at).starts_with(kAs); ++at)
    quoted ^= create.at(at) == '"';
  return fmt::format("{} AS NOT MATERIALIZED ({})", create.substr(0, at),
                     without_semicolons(create.substr(at + kAs.size())));
}

// As in Spark, a query keeps the temporary views that it names as they are now.
Query with_its_views(Connection& connection, const std::string& text) {
  std::vector<std::string> views;
  for (const auto& row : connection.texts(fmt::format(
           "SELECT sql FROM duckdb_views() WHERE database_name = 'temp' AND contains("
           "lower(json_serialize_sql({})), '\"table_name\":' || lower(to_json(view_name)))",
           quote_text(text))))
    views.push_back(view_as_cte(row[0]));
  if (views.empty()) return {text, {}};
  Query query{fmt::format("WITH {} SELECT * FROM ({}\n)", join(views), text), {}};
  for (const auto& row : connection.texts(fmt::format(
           "SELECT DISTINCT unnest(regexp_extract_all({}, 'faro_table\\(([0-9]{{1,18}})\\)', 1))",
           quote_text(query.text)))) {
    try {
      query.tables.push_back(connection.database().table(std::stoll(row[0])));
    } catch (const Error&) {
      continue;  // It was only a part of a string.
    }
  }
  return query;
}

DataFrame lazy_rows(const Session& session, Connection& connection, const std::string& text) {
  DataFrame rows =
      detail::data_frame_of(session, with_its_views(connection, as_subquery(connection, text)));
  // A subquery renames the columns whose names repeat.
  const std::vector<std::string> names = connection.describe(text).names;
  return names == rows.columns() ? rows : rows.to_df(names);
}

}  // namespace

const std::shared_ptr<SessionState>& detail::shared_state(const Session& session) {
  return session.state_;
}

SessionState& detail::state_of(const Session& session) { return *shared_state(session); }

Session::Session(Context& context) : state_(std::make_shared<SessionState>(context)) {}

Context& Session::context() const { return state_->context(); }

DataFrame Session::sql(const std::string& text) const {
  if (text.find('\0') != std::string::npos)
    throw Error(ErrorCode::invalid_argument, "the statement " + quote(text) + " has a NUL");
  const std::string statement = without_semicolons(text);
  const auto locked = state_->lock();
  Connection& connection = state_->connection();
  const duckdb_statement_type type = statement_type(connection, statement);
  if (type == DUCKDB_STATEMENT_TYPE_SELECT) return lazy_rows(*this, connection, statement);
  if (type == DUCKDB_STATEMENT_TYPE_EXPLAIN)
    return detail::data_frame_of(*this, plan_as_rows(connection, statement));
  connection.run(statement);
  return wrap({state_});
}

DataFrameReader Session::read() const { return DataFrameReader(*this); }

DataFrame Session::table(const std::string& name) const {
  return sql("SELECT * FROM " + quote_name(name));
}

DataFrame Session::range(std::int64_t start, std::int64_t end, std::int64_t step) const {
  if (step == 0) throw Error(ErrorCode::invalid_argument, "the step of a range cannot be 0");
  return detail::data_frame_of(
      *this, {fmt::format("SELECT range AS id FROM range({}, {}, {})", start, end, step), {}});
}

}  // namespace faro::sql
