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

/// The address from which this machine reaches a host, or kLoopback if the host is on loopback.
/// Nothing is sent. Throws if the name or a route is unknown.
std::string own_address_toward(const std::string& host);

/// Why nothing accepts connections at that port, if nothing does.
std::optional<std::string> connection_problem(const std::string& host, const std::string& port,
                                              std::chrono::milliseconds patience);

}  // namespace faro::net

#pragma GCC visibility pop
