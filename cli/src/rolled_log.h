#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// The event log that Spark rolls: a folder with the files `events_N_APP[.CODEC][.compact]`.
#include "paths.h"

namespace faro::cli {

struct LogPart {
  std::string log;  ///< The folder and the application.
  std::uint64_t index = 0;
  bool compact = false;  ///< It stands for all parts up to its index.
  bool compressed = false;
  std::string path;

  /// By the name alone.
  static std::optional<LogPart> of(const std::string& path);
};

/// The files that hold a folder's events, each event once and in order. Throws if one is missing.
std::vector<std::string> parts_of_log(const Places& paths, const std::string& folder);

/// A shell lists part 10 before part 2. This sorts each run of parts of one log by their numbers.
void sort_log_parts(std::vector<std::string>& paths);

}  // namespace faro::cli
