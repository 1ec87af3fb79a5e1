#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "executor/blame.h"
#include "executor/block_lister.h"
#include "executor/executor.h"
#include "executor/task_memory.h"
#include "faro/base/buffer.h"
#include "faro/core/compute.h"
#include "faro/io/text_input.h"
#include "faro/shuffle/rows.h"

namespace faro {

/// One attempt at some partitions of a stage. It belongs to one thread.
class Task {
 public:
  static constexpr std::size_t kDeepestStage = 20'000;
  /// A worker's stack. A task that needs more runs on a thread of its own.
  static constexpr std::size_t kStackSize = 8 * kMiB;

  Task(Executor& executor, const StageGraph& graph, const Launch& launch, const CancelFlag& cancel);
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task() { memory_->close(); }

  /// Returns the message that tells the driver how it went.
  Bytes run();

  std::size_t stack_size() const;

  static Task& of(const Compute& compute) { return *compute.task_; }
  static const StageNode& node_of(const Compute& compute) { return *compute.node_; }
  Executor& executor() const { return *executor_; }
  const StageGraph& graph() const { return *graph_; }
  Blame& blame() { return blame_; }

  /// The function of a node of text files.
  static void read_text(const Compute& compute, Sink& out);

  // Shuffles: shuffle_io.cpp.
  /// Throws LostMapOutput if the driver knows of no output for one of the maps. The list is valid
  /// until the next call.
  const BlockList& list_blocks(ShuffleId shuffle, std::uint32_t partition);
  /// About how many bytes the partition has, and at least 1.
  std::uint64_t partition_size(ShuffleId shuffle, std::uint32_t partition);
  void write_pairs(const Compute& last, const RecordKernels& kernels, CombineTable* table,
                   const detail::Tracing& tracing);
  /// The function of the node that Context::new_shuffle puts after the user's writer.
  static void write_rows(const Compute& last, Sink& out);

 private:
  friend class Compute;

  /// While one lives, the task is in the code of that node.
  class Visit {
   public:
    Visit(Task& task, const StageNode& node)
        : task_(&task), outer_(std::exchange(task.visited_, &node)) {}
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { task_->visited_ = outer_; }

   private:
    Task* task_;
    const StageNode* outer_;
  };

  Bytes run_on_this_thread();
  /// For the report of a crash: see Activity.
  std::size_t describe(std::span<char> room) const;
  Bytes argument_of(const StageNode& node, std::uint32_t partition) const;
  /// Pushes a partition, from its cache if it has one.
  void produce(const Compute& compute, Sink& out);
  void evaluate(const Compute& compute, Sink& out);
  void read_cached(const Compute& compute, const CacheSpec& cache, Sink& out);
  std::shared_ptr<const CachedBlock> find_block(CacheKey key);
  ShuffleInput shuffle_input(const StageNode& node, std::size_t shuffle, ShuffleRange range) const;
  /// Pushes each partition of the task from the parent of the stage's last node.
  void read_partitions(const Compute& last, Sink& out);
  template <class Writer, class Format>
  Writer& writer(const Compute& compute, RowType type, const Format& format);

  Executor* executor_;
  const StageGraph* graph_;
  Launch launch_;
  std::shared_ptr<TaskBudget> budget_;
  std::shared_ptr<MemoryAccount> memory_;  // Shared with the data that readers return.
  TaskMetrics metrics_;
  TaskScope scope_;
  std::uint32_t partition_;  // The one that it is at.
  const StageNode* visited_;
  Blame blame_;
  Buffer result_;
  std::optional<MapStatus> status_;
  std::unique_ptr<ShuffleWriter>* writer_ = nullptr;  // Set by write_rows, which owns it.
  TaskVariables variables_;
  std::map<const StageNode*, TextSplitReader> text_readers_;
  std::vector<BlockNews> block_news_;
  std::map<ShuffleId, BlockLister> listers_;
  std::map<ShuffleId, std::uint64_t> partition_sizes_;  // For partition_size.
};

}  // namespace faro
