#pragma once

#include <chrono>

namespace faro::net {

using Clock = std::chrono::steady_clock;
using Millis = std::chrono::milliseconds;

/// The time that has passed. Compare timeouts with it, because adding a large one to a time point
/// could overflow.
inline Millis since(Clock::time_point start) {
  return std::chrono::duration_cast<Millis>(Clock::now() - start);
}

}  // namespace faro::net
