#pragma once

#include <string>
#include <string_view>

#include "duck/chunk.h"
#include "faro/sql/types.h"

namespace faro::sql {

// DuckDB's SQL for names, texts and types. Users' text enters a query only through these.

/// Throws for a name that DuckDB cannot have: an empty one, or one that is not UTF-8 or has a NUL.
std::string quote_name(std::string_view name);
/// An expression that gives exactly this text. Throws unless it is UTF-8.
std::string quote_text(std::string_view text);
std::string type_sql(const DataType& type);
/// A query of no rows that has these columns. It is how a schema is shipped and made into Columns.
std::string empty_query(const Schema& schema);

DataType data_type_of(const LogicalType& type);
Schema schema_of(const Columns& columns);

}  // namespace faro::sql
