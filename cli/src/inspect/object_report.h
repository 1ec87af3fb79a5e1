#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "faro/io/object_parts.h"

namespace faro::cli {

struct PartFinding {
  std::uint32_t index = 0;
  std::uint64_t stored_bytes = 0;
  std::optional<std::uint64_t> raw_bytes;
  std::optional<std::uint64_t> records;
  bool intact = false;
};

/// A folder, or the files of one save that were named.
struct Save {
  std::string name;
  ObjectHeader header;
  std::vector<ObjectPart> parts;
  std::size_t unopened = 0;  ///< Files whose header is damaged.
  std::vector<PartFinding> findings;
  std::string obstacle;
};

/// Lists the parts if `verbose` or if they are few.
void print_save(const Save& save, bool verbose);

}  // namespace faro::cli
