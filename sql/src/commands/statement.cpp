#include "commands/statement.h"

#include "commands/duckdb_statement.h"

namespace faro::sql {

std::optional<Query> run_statement(SessionState& session, std::string_view text) {
  const auto locked = session.lock();
  return run_duckdb_statement(session, text);
}

}  // namespace faro::sql
