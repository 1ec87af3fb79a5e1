#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "faro/base/conf.h"

#pragma GCC visibility push(default)

namespace faro::net {

inline constexpr const char* kLoopback = "127.0.0.1";

inline constexpr Setting kBindAddress{
    .key = "spark.faro.network.bindAddress",
    .fallback = kLoopback,
    .doc = "Where a process listens. Any but a loopback address turns encryption on."};
inline constexpr Setting kHost{
    .key = "spark.faro.network.host",
    .doc =
        "The name by which peers reach a process: by default its bind address, or for 0.0.0.0 "
        "the machine's name."};

/// Whether a bind address stands for all of a machine's.
inline bool is_wildcard(std::string_view address) {
  return address == "0.0.0.0" || address == "::";
}

/// The address from which this machine reaches a host name, or kLoopback for a loopback one.
/// Nothing is sent. Throws if the name or a route is unknown.
std::string own_address_toward(const std::string& host);

/// Tries to connect to the port. Returns why that failed, or nothing if it worked.
std::optional<std::string> connection_problem(const std::string& host, const std::string& port,
                                              std::chrono::milliseconds time_limit);

}  // namespace faro::net

#pragma GCC visibility pop
