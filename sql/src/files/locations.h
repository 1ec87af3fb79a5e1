#pragma once

#include <string>
#include <vector>

#include "files/file_table.h"

namespace faro::sql {

/// For each of so many shares of a table, the preferred locations of its largest split.
std::vector<std::vector<std::string>> share_locations(const FileTable& table, std::size_t shares,
                                                      const FileSystems& systems);

}  // namespace faro::sql
