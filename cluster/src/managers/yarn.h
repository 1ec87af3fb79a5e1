#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "managers/cluster.h"

namespace faro {

inline constexpr std::string_view kYarn = "yarn";

/// The argument with which YARN's application master starts a driver. That gets a sealed Bootstrap
/// as a remote executor does, with the command line and the two keys below.
inline constexpr const char* kDeployedDriverFlag = "--faro-deployed-driver";
inline constexpr std::string_view kDeployedFolder = "folder";  ///< Where it was submitted.
inline constexpr std::string_view kDeployedInput = "input";    ///< What its stdin holds.

/// In a deployed driver, where its holder listens.
const std::optional<std::string>& holder_socket();

std::unique_ptr<Cluster> open_yarn_cluster(const LaunchSpec& spec);

}  // namespace faro
