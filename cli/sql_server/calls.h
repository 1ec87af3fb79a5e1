#pragma once

#include <functional>

#include "handles.h"
#include "message.h"

namespace faro::cli {

/// What the calls of one connection share. It closes the sessions that they opened when it ends.
struct Caller {
  Handles& handles;
  /// A call that waits for a statement gives up once this holds.
  std::function<bool()> has_left;

  ~Caller() { handles.close_sessions_of(this); }
};

/// Answers one of HiveServer2's calls. What goes wrong in it is told to the client.
void answer_call(Caller& caller, Message& message);

}  // namespace faro::cli
