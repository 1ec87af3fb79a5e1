#pragma once

#include "plan/plan.h"
#include "plan/tree.h"

namespace faro::sql {

/// A leaf that is a table function of DuckDB's, as a source that has its columns and then its
/// hidden ones. Gives nothing if only the driver's database has the function's rows.
std::optional<Source> scan_source(Connection& connection, Syntax& syntax, const Json& leaf);

/// Whether the leaf is a table function that gives the same in any database.
bool is_portable_scan(const Json& leaf);

/// A SELECT of these columns of a leaf, which may be hidden ones.
Json select_from_leaf(Json leaf, const Names& names, Json where = {});

}  // namespace faro::sql
