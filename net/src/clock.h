#pragma once

#include <chrono>

namespace faro::net {

using Clock = std::chrono::steady_clock;
using Millis = std::chrono::milliseconds;

/// A setting may be too long to add to a time point, so limits are compared with this.
inline Millis since(Clock::time_point start) {
  return std::chrono::duration_cast<Millis>(Clock::now() - start);
}

}  // namespace faro::net
