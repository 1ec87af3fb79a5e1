#pragma once

#include "plan/tree.h"
#include "session/state.h"

namespace faro::sql {

/// Calls `visit` for each table or table function in a FROM, which it may replace. With it come the
/// conditions that each row must meet, as far as they depend on that row alone.
void visit_leaves(Json& tree, const FunctionKinds& functions,
                  const std::function<void(Json& leaf, const Trees& conditions)>& visit);

/// Whether each row of the node comes from one row of its FROM.
bool only_filters_and_projects(const Json& node, const FunctionKinds& functions);
/// The one leaf below a table of a FROM, if all between only filters and projects. Otherwise null.
const Json* only_table(const Json& table, const FunctionKinds& functions);

/// The ID of a leaf that is `faro_table(ID)`.
std::optional<TableId> table_id_of(const Json& leaf);

/// For each split of the leaf's table, whether its folders' values can meet the conditions.
std::vector<bool> needed_splits(Connection& connection, Syntax& syntax, const FileTable& table,
                                const Json& leaf, const Trees& conditions);
std::shared_ptr<FileTable> with_only(const FileTable& table, const std::vector<bool>& splits);

}  // namespace faro::sql
