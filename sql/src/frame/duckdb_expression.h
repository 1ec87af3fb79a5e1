#pragma once

#include "frame/binder.h"

namespace faro::sql {

/// `expr` in DuckDB's dialect. DuckDB parses the text, and faro finds the columns that it names.
std::vector<Term> bind_duckdb_expression(const Binder& binder, const std::string& text);

}  // namespace faro::sql
