#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "faro/base/conf.h"
#include "protocol/messages.h"

namespace faro {

inline constexpr Setting kGroupMapTasks{
    .key = "spark.faro.shuffle.groupMapTasks",
    .kind = SettingKind::flag,
    .fallback = "true",
    .doc =
        "Whether a map task may cover several partitions. Turn it off if their costs differ much."};

struct MapStageShape {
  std::uint32_t partitions;
  std::uint32_t reducers;
  std::uint64_t input_bytes;
  bool combines;
};

/// Cuts a map stage's partitions into tasks. Fewer tasks combine more and write larger blocks; more
/// tasks even out the cores' work and lose less with an executor. With no cores, none is grouped.
std::vector<PartitionRange> group_partitions(const MapStageShape& stage, std::uint32_t cores);

/// Cuts the tasks further, so that some executor has the cached blocks of all partitions of each.
std::vector<PartitionRange> split_by_executor(
    const std::vector<PartitionRange>& tasks,
    const std::function<std::vector<ExecutorId>(std::uint32_t partition)>& preferred);

}  // namespace faro
