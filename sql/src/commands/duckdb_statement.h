#pragma once

#include <optional>
#include <string_view>

#include "session/state.h"

namespace faro::sql {

/// run_statement for DuckDB's dialect. The caller holds the session's lock.
std::optional<Query> run_duckdb_statement(SessionState& session, std::string_view text);

}  // namespace faro::sql
