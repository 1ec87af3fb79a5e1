#pragma once

#include "faro/sql/row.h"
#include "session/state.h"

namespace faro::sql {

/// The rows of a query that has this schema. With `local_times`, an instant becomes its date and
/// time in the session's zone.
std::vector<Row> collect_rows(SessionState& session, Query query, const Schema& schema,
                              bool local_times = false);

}  // namespace faro::sql
