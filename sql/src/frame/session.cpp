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
  for (const auto& row : connection.texts(explain)) rows.push_back("(" + quote_text(row.back()) + ")");
  return {fmt::format("SELECT * FROM (VALUES {}) AS plans(plan)", join(rows)), {}};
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
  if (type == DUCKDB_STATEMENT_TYPE_SELECT) return detail::data_frame_of(*this, {statement, {}});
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
