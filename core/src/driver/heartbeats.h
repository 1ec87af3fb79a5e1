#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>
#include <vector>

#include "driver/listener.h"
#include "faro/base/conf.h"
#include "faro/net/node.h"

namespace faro {

inline constexpr Setting kHeartbeatInterval{
    .key = "spark.executor.heartbeatInterval",
    .kind = SettingKind::duration,
    .fallback = "10s",
    .doc = "How often an executor says that it lives, and at least four times in each timeout.",
    .min = 1,
    .max = INT32_MAX};
inline constexpr Setting kHeartbeatTimeout{
    .key = "spark.storage.blockManagerHeartbeatTimeoutMs",
    .kind = SettingKind::duration,
    .fallback = "120s",
    .doc = "The silence after which an executor is replaced. While unset, spark.network.timeout.",
    .min = 1};

inline std::chrono::milliseconds heartbeat_timeout(const Conf& conf) {
  const Setting& timeout =
      conf.find(kHeartbeatTimeout.key) != nullptr
          ? kHeartbeatTimeout
          : *std::ranges::find(net_settings(), "spark.network.timeout", &Setting::key);
  return std::chrono::milliseconds(std::min<std::int64_t>(conf.number(timeout), INT32_MAX));
}

inline std::chrono::milliseconds heartbeat_interval(const Conf& conf) {
  return std::chrono::milliseconds(
      std::min(conf.number(kHeartbeatInterval), heartbeat_timeout(conf).count() / 4 + 1));
}

/// Finds executors that have fallen silent, or never spoke. It runs in the event loop.
class HeartbeatMonitor {
 public:
  /// A longer time between two checks means that the driver itself stood still, as after Ctrl-Z.
  static constexpr std::chrono::milliseconds kLongestStep{500};
  /// What a new executor has for its first word, beyond the timeout.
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
