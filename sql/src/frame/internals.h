#pragma once

#include "faro/sql/session.h"
#include "session/state.h"

// What lies behind the public classes.
namespace faro::sql::detail {

SessionState& state_of(const Session& session);
/// Runs the stages that a `cache` or a `repartition` in it needs first.
Query query_of(const DataFrame& rows);
DataFrame data_frame_of(const Session& session, Query query);

}  // namespace faro::sql::detail
