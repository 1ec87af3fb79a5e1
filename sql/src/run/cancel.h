#pragma once

#include <functional>

#include "session/state.h"

namespace faro::sql {

/// Runs `work`, which uses the session, on this thread. Meanwhile another thread asks `is_unwanted`
/// every few hundredths of a second. Once it is, the jobs of `work` and its statements in the
/// driver's database fail, and this throws a `cancelled` error. Other sessions are left alone.
/// Work that reaches its end all the same has succeeded.
void run_cancellable(SessionState& session, const std::function<bool()>& is_unwanted,
                     const std::function<void()>& work);

}  // namespace faro::sql
