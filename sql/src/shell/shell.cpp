#include "faro/sql/detail/shell.h"

#include "commands/statement.h"
#include "duck/table_scan.h"
#include "run/cancel.h"
#include "run/run.h"
#include "session/script.h"
#include "shell/result_columns.h"
#include "shell/row_printer.h"

namespace faro::sql::detail {

std::optional<std::string_view> next_statement(const Session& session, std::string_view& script) {
  return take_statement(script, shared_state(session)->dialect());
}

// The dialects have the same comments.
bool is_blank(std::string_view text) { return bare_statement(text).empty(); }

std::optional<std::uint64_t> run_and_print(const Session& session, std::string_view statement,
                                           ResultFormat format, const Print& print) {
  SessionState& state = *shared_state(session);
  const std::optional<Query> query = run_statement(state, statement);
  if (!query) return std::nullopt;
  ResultColumns columns(state, *query);
  const Style in_cells = state.dialect() == Dialect::spark ? Style::spark : Style::plain;
  Speller speller(state, columns.schema(), format == ResultFormat::json ? Style::json : in_cells);
  const auto printer = RowPrinter::create(format, columns.schema(), speller, print);
  std::uint64_t rows = 0;
  run_query(state, *query, [&](const Chunk& chunk) {
    printer->add(columns.views(chunk), chunk.size());
    rows += chunk.size();
  });
  printer->finish();
  return rows;
}

void run_watched(const Session& session, const std::function<bool(const Progress&)>& watch,
                 const std::function<void()>& work) {
  TableScan::splits_planned = TableScan::splits_read = 0;
  const auto is_unwanted = [&] {
    return watch({TableScan::splits_planned, TableScan::splits_read});
  };
  run_cancellable(*shared_state(session), is_unwanted, work);
}

}  // namespace faro::sql::detail
