#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "executor/executor.h"
#include "faro/base/buffer.h"
#include "faro/core/compute.h"

namespace faro {

/// A task's share of its executor's budget, which notes the most that it held.
class TaskBudget final : public MemoryBudget {
 public:
  explicit TaskBudget(MemoryBudget& shared) : shared_(&shared) {}

  bool reserve(std::size_t bytes, std::size_t held, Need need) override;
  void release(std::size_t bytes) noexcept override;
  std::size_t peak() const { return peak_; }

 private:
  MemoryBudget* shared_;
  std::size_t used_ = 0;
  std::size_t peak_ = 0;
};

/// One attempt at some partitions of a stage. It belongs to one thread.
class Task {
 public:
  /// Each node of a stage adds a few frames to the stack, which is only mapped until it is used.
  static constexpr std::size_t kDeepestStage = 20'000;
  static constexpr std::size_t kStackSize = 128 * kMiB;

  Task(Executor& executor, const StagePlan& plan, const Launch& launch, const CancelFlag& cancel);

  /// Returns the message that tells the driver how it went.
  Bytes run();

  static Task& of(const Compute& compute) { return *compute.task_; }
  Executor& executor() const { return *executor_; }

 private:
  friend class Compute;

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
