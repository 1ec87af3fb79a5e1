#pragma once

#include <algorithm>
#include <chrono>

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

}  // namespace faro
