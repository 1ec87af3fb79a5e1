#include "files/locations.h"

#include <algorithm>

namespace faro::sql {

std::vector<std::vector<std::string>> share_locations(const FileTable& table, std::size_t shares,
                                                      const FileSystems& systems) {
  std::vector<std::vector<std::string>> locations(shares);
  for (std::size_t share = 0; share < shares; ++share) {
    const std::vector<TableSplit> splits = table.share(share, shares);
    const auto largest = std::ranges::max_element(
        splits, {}, [](const TableSplit& split) { return split.range.end - split.range.start; });
    if (largest == splits.end()) continue;
    locations[share] = systems.of(largest->file.path).locations(largest->file.path, largest->range);
  }
  return locations;
}

}  // namespace faro::sql
