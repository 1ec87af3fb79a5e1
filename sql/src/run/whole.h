#pragma once

#include <functional>

#include "session/state.h"

namespace faro::sql {

/// Runs a query in the driver's database, and lets `read` take its rows on another thread. It is
/// one task of the engine, so that it can be cancelled and is reported. The executors are threads,
/// and the caller holds the session's lock.
void run_as_task(SessionState& session, const std::string& query,
                 const std::function<void(Result&)>& read);

}  // namespace faro::sql
