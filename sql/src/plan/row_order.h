#pragma once

#include "plan/tree.h"

namespace faro::sql {

/// If the order of a query's rows depends on the memory that its task gets, a query for the same
/// rows in one order. Otherwise an empty text. `sql` is the node's.
std::string in_one_order(Syntax& syntax, const Json& node, const std::string& sql);

}  // namespace faro::sql
