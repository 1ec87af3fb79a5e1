#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace faro {

inline constexpr const char* kLoopback = "127.0.0.1";

/// The address from which this machine reaches a host, or kLoopback if the host is on loopback.
/// Nothing is sent. Throws if the name or a route is unknown.
std::string own_address_toward(const std::string& host);

/// Why nothing accepts connections at that port, if nothing does.
std::optional<std::string> connection_problem(const std::string& host, const std::string& port,
                                              std::chrono::milliseconds patience);

}  // namespace faro
