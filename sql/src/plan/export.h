#pragma once

#include "plan/tree.h"

namespace faro::sql {

/// The query as DuckDB has optimized it: joins ordered, subqueries decorrelated, views expanded and
/// casts explicit. Each column has one name in the whole tree. A table whose hidden columns are
/// used, such as `rowid`, has their names as its member "hidden". Throws DriverOnly.
Json export_query(Connection& connection, Syntax& syntax, const std::string& query);

/// Throws DriverOnly if another database would give other rows for the tree.
void check_portable(Connection& connection, const Json& tree);

/// What a column of such a tree was called in its table.
std::string original_name(const std::string& column);

}  // namespace faro::sql
