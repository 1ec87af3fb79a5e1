#include "driver/grouping.h"

#include <algorithm>
#include <utility>

namespace faro {

std::vector<PartitionRange> group_partitions(const MapStageShape& stage, std::uint32_t cores) {
  constexpr std::uint64_t kBlockBytes = 32 * kKiB;
  const std::uint64_t task_bytes =
      stage.combines ? 2 * kGiB
                     : std::clamp<std::uint64_t>(stage.reducers * kBlockBytes, 32 * kMiB, kGiB);
  std::uint64_t tasks = stage.partitions;
  if (cores > 0) {
    const std::uint64_t waves = (stage.input_bytes + task_bytes * cores - 1) / (task_bytes * cores);
    const std::uint64_t least = stage.combines || stage.reducers > 1024 ? 1 : 2;
    tasks = std::min(tasks, std::max(waves, least) * cores);
  }

  std::vector<PartitionRange> ranges;
  ranges.reserve(tasks);
  for (std::uint64_t task = 0; task < tasks; ++task) {
    // Rounding up gives the odd partitions to the early tasks, and a file's short end to a late
    // one.
    const auto start = [&](std::uint64_t i) {
      return static_cast<std::uint32_t>((i * stage.partitions + tasks - 1) / tasks);
    };
    ranges.push_back({start(task), start(task + 1) - start(task)});
  }
  return ranges;
}

std::vector<PartitionRange> split_by_executor(
    const std::vector<PartitionRange>& tasks,
    const std::function<std::vector<ExecutorId>(std::uint32_t)>& preferred) {
  std::vector<PartitionRange> ranges;
  for (const PartitionRange task : tasks) {
    std::vector<ExecutorId> first;
    for (std::uint32_t partition = task.first; partition - task.first < task.count; ++partition) {
      std::vector<ExecutorId> own = preferred(partition);
      if (partition > task.first && (own.empty() || std::ranges::is_permutation(own, first))) {
        ++ranges.back().count;
      } else {
        ranges.push_back({partition, 1});
        first = std::move(own);
      }
    }
  }
  return ranges;
}

}  // namespace faro
