#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace faro {

/// The text of a file, or an empty one if it cannot be read.
using ReadText = std::function<std::string(const std::string& path)>;

/// The cores, rounded up, whose time this process's cgroup and those above it may use. It knows
/// both versions of cgroups, and gives nothing if there is no quota.
std::optional<std::uint64_t> cpu_quota(const ReadText& read);

}  // namespace faro
