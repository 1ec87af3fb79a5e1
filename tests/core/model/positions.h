#pragma once

#include <functional>
#include <string>

#include "core/model/rows.h"
#include "faro/core/rdd.h"

namespace faro::test {

/// The same rows, computed while nearly all memory that a task could do without is taken.
Rdd<Row> starved(const Rdd<Row>& rows);

/// Reads what each operator that goes by position makes of `rdd`, in different ways, and names the
/// first whose readers disagree. `between` runs after the first reading of the indexes.
std::string unsteady_operator(const Rdd<Row>& rdd, const Rows& rows,
                              const std::function<void()>& between = {});

}  // namespace faro::test
