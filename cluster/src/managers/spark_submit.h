#pragma once

#include <string>
#include <utility>
#include <vector>

#include "faro/cluster/launcher.h"

namespace faro {

using TextPairs = std::vector<std::pair<std::string, std::string>>;

/// Each throws, with what to do, if its file is missing.
std::string find_spark_submit();
std::string find_holder_jar();

/// What the holder application sets in Spark: the user's keys that faro does not read, and those
/// that describe the request or guard the cluster. Later ones override earlier ones.
TextPairs settings_for_spark(const LaunchSpec& spec, const Conf& defaults);

/// What an executor needs on a machine that has only the C library: each file's name under bin/,
/// lib/ or plugins/, and its path here. The program comes first.
TextPairs files_to_ship(const Registry& registry, const Conf& conf);

}  // namespace faro
