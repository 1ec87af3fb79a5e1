#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "executor/executor.h"
#include "executor/task_memory.h"
#include "faro/base/buffer.h"
#include "faro/core/compute.h"

namespace faro {

/// One attempt at some partitions of a stage. It belongs to one thread.
class Task {
 public:
  static constexpr std::size_t kDeepestStage = 20'000;
  /// Of a worker. A task that needs more runs on a thread of its own.
  static constexpr std::size_t kStackSize = 8 * kMiB;

  Task(Executor& executor, const StagePlan& plan, const Launch& launch, const CancelFlag& cancel);

  /// Returns the message that tells the driver how it went.
  Bytes run();

  std::size_t stack_size() const;

  static Task& of(const Compute& compute) { return *compute.task_; }
  Executor& executor() const { return *executor_; }

 private:
  friend class Compute;

  Bytes run_on_this_thread();
  /// Pushes a partition, from its cache if it has one.
  void produce(const Compute& compute, Sink& out);
  void evaluate(const Compute& compute, Sink& out);
  void read_cached(const Compute& compute, const CachePlan& cache, Sink& out);
  std::shared_ptr<const Block> find_block(CacheKey key);

  Executor* executor_;
  const StagePlan* plan_;
  Launch launch_;
  TaskBudget memory_;
  TaskMetrics metrics_;
  TaskScope scope_;
  std::uint32_t partition_;  // The one that it is at.
  Buffer result_;
  std::optional<MapStatus> status_;
  TaskVariables variables_;
  std::vector<BlockNews> block_news_;
  std::map<ShuffleId, std::uint64_t> partition_sizes_;  // For Compute::shuffled_bytes.
};

}  // namespace faro
