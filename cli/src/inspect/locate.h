#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "faro/shuffle/ids.h"

namespace faro::cli {

/// The files that were found of one map task's output.
struct MapFiles {
  std::string name;            ///< Without a suffix, such as "shuffle_3_17_0".
  std::optional<OutputId> id;  ///< What the name says, unless the files were renamed.
  std::string application;     ///< A folder, if those of several applications were found.
  std::map<std::string, std::string> paths;  ///< By suffix, such as "checksum.CRC32".
};

/// All map outputs below each folder, and the one that each file belongs to, in the order of
/// application, shuffle and map. Throws if there is none.
std::vector<MapFiles> locate_outputs(const std::vector<std::string>& paths);

/// Whether a file has a shuffle file's suffix, and either its name or an index or sidecar beside
/// it.
bool is_shuffle_file(const std::string& path);

}  // namespace faro::cli
