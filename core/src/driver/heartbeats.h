#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>
#include <vector>

#include "driver/environment.h"
#include "protocol/heartbeat_settings.h"

namespace faro {

/// Finds executors that have fallen silent, or never spoke. It runs in the event loop.
class HeartbeatMonitor {
 public:
  /// A longer time between two checks means that the driver itself stood still, as after Ctrl-Z.
  static constexpr std::chrono::milliseconds kLongestStep{500};
  /// The time that a new executor gets for its first message, beyond the timeout.
  static constexpr std::chrono::seconds kTimeToStart{30};

  HeartbeatMonitor(Clock clock, std::chrono::milliseconds timeout)
      : clock_(std::move(clock)), timeout_(timeout), checked_(clock_()) {}

  void watch(ExecutorId executor) { silence_[executor] = -kTimeToStart; }
  void forget(ExecutorId executor) { silence_.erase(executor); }
  void heard(ExecutorId executor) {
    if (silence_.contains(executor)) silence_[executor] = {};
  }
  std::chrono::milliseconds timeout() const { return timeout_; }

  /// Call it often. It names each silent executor once.
  std::vector<ExecutorId> check() {
    const Time now = clock_();
    const auto step = std::min<Time::duration>(now - std::exchange(checked_, now), kLongestStep);
    std::vector<ExecutorId> silent;
    for (auto& [executor, silence] : silence_) {
      silence += step;
      if (silence > timeout_) silent.push_back(executor);
    }
    for (const ExecutorId executor : silent) forget(executor);
    return silent;
  }

 private:
  Clock clock_;
  std::chrono::milliseconds timeout_;
  Time checked_;
  std::map<ExecutorId, Time::duration> silence_;
};

}  // namespace faro
