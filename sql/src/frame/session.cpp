#include <fmt/core.h>

#include "commands/frame_writes.h"
#include "commands/statement.h"
#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/sql/files.h"
#include "frame/frame.h"
#include "frame/internals.h"
#include "session/script.h"

namespace faro::sql {
namespace {

// From "CREATE TEMP VIEW name (columns) AS query;".
std::string view_as_cte(std::string_view create) {
  create.remove_prefix(create.find("VIEW ") + std::string_view("VIEW ").size());
  constexpr std::string_view kAs = " AS ";
  std::size_t at = 0;
  for (bool quoted = false; quoted || !create.substr(at).starts_with(kAs); ++at)
    quoted ^= create.at(at) == '"';
  return fmt::format("{} AS NOT MATERIALIZED ({})", create.substr(0, at),
                     bare_statement(create.substr(at + kAs.size())));
}

// As in Spark, a query keeps the temporary views that it names as they are now.
Query with_its_views(Connection& connection, const std::string& text) {
  std::vector<std::string> views;
  for (const auto& row : connection.texts(fmt::format(
           "SELECT sql FROM duckdb_views() WHERE database_name = 'temp' AND contains("
           "lower(json_serialize_sql({})), '\"table_name\":' || lower(to_json(view_name)))",
           quote_text(text))))
    views.push_back(view_as_cte(row[0]));
  Query query{text, {}};
  if (!views.empty()) query.text = fmt::format("WITH {} SELECT * FROM ({})", join(views), text);
  for (auto& [id, table] : connection.tables_of(query.text))
    query.tables.push_back(std::move(table));
  return query;
}

DataFrame lazy_rows(const Session& session, Connection& connection, const std::string& text) {
  const DataFrame rows = detail::data_frame_of(session, with_its_views(connection, text));
  // A subquery renames the columns whose names repeat.
  const std::vector<std::string> names = connection.describe(text).names;
  return names == rows.columns() ? rows : rows.to_df(names);
}

DataFrame translated_rows(const Session& session, Query query) {
  query.lease = nullptr;  // A DataFrame may live long, and writers must not wait for it.
  return detail::data_frame_of(session, std::move(query));
}

}  // namespace

const std::shared_ptr<SessionState>& detail::shared_state(const Session& session) {
  return session.state_;
}

SessionState& detail::state_of(const Session& session) { return *shared_state(session); }

Session::Session(Context& context) : state_(std::make_shared<SessionState>(context)) {}

Context& Session::context() const { return state_->context(); }

DataFrame Session::sql(const std::string& text) const {
  const auto locked = state_->lock();
  const std::optional<Query> query = run_statement(*state_, text);
  if (!query) return wrap({state_});
  return query->schema.empty() ? lazy_rows(*this, state_->connection(), query->text)
                               : translated_rows(*this, *query);
}

DataFrameReader Session::read() const { return DataFrameReader(*this); }

DataFrame Session::table(const std::string& name) const {
  const auto locked = state_->lock();
  if (state_->dialect() == Dialect::duckdb) return sql("SELECT * FROM " + quote_name(name));
  return translated_rows(*this, whole_table(*state_, name));
}

DataFrame Session::range(std::int64_t start, std::int64_t end, std::int64_t step) const {
  if (step == 0) throw Error(ErrorCode::invalid_argument, "the step of a range cannot be 0");
  return detail::data_frame_of(
      *this, {fmt::format("SELECT range AS id FROM range({}, {}, {})", start, end, step), {}});
}

}  // namespace faro::sql
