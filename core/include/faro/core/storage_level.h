#pragma once

#include <cstdint>

#pragma GCC visibility push(default)

namespace faro {

/// Where a persisted RDD keeps its partitions, under Spark's names. `_ser` keeps them serialized in
/// memory, and a number says how many executors have each.
enum class StorageLevel : std::uint8_t {
  // From the lowest bit: memory, disk, serialized, and then the number of further copies.
  none = 0,
  memory_only = 1,
  memory_and_disk = 3,
  memory_only_ser = 5,
  disk_only = 6,
  memory_and_disk_ser = 7,
  memory_only_2 = 9,
  memory_and_disk_2 = 11,
  memory_only_ser_2 = 13,
  disk_only_2 = 14,
  memory_and_disk_ser_2 = 15,
  disk_only_3 = 22,
};

constexpr bool uses_memory(StorageLevel level) { return (static_cast<unsigned>(level) & 1U) != 0; }
constexpr bool uses_disk(StorageLevel level) { return (static_cast<unsigned>(level) & 2U) != 0; }
constexpr bool is_serialized(StorageLevel level) {
  return (static_cast<unsigned>(level) & 4U) != 0;
}
constexpr unsigned replication(StorageLevel level) { return static_cast<unsigned>(level) / 8 + 1; }

}  // namespace faro

#pragma GCC visibility pop
