#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <optional>

#include "faro/base/cancel.h"
#include "faro/base/memory.h"
#include "protocol/messages.h"

namespace faro {

/// Makes the tasks of an executor take turns at its memory, so that a task fails for lack of memory
/// only if it does not fit alone. It is shared between threads.
///
/// A task starts once the shares of all that run fit in the memory. If it is then denied what it
/// requires, it waits, and the others spill as soon as they would grow. If all of them wait, the
/// one that started last is preempted: it ends, and runs again later with twice the share.
///
/// A share also covers what no budget counts: the task's copy of its arguments, and the batches
/// that pass through it. Large ones raise it, and the tasks that then no longer fit are preempted.
class TaskMemoryPool {
 public:
  /// `budget` has `limit` bytes, and outlives it.
  TaskMemoryPool(MemoryBudget& budget, std::size_t limit) : budget_(&budget), limit_(limit) {}

  /// No more tasks of that stage will start.
  void forget(StageId stage);

 private:
  friend class TaskBudget;

  struct Member {
    StageId stage;
    std::size_t share = 0;
    /// While it waits for memory, the value of `releases_` before it was last denied.
    std::optional<std::uint64_t> denied_at;
  };
  using Members = std::list<Member>;
  enum class Outcome : std::uint8_t { granted, denied, preempted };

  Members::iterator join(const StageGraph& graph, const CancelFlag& cancel);
  void leave(Members::iterator member) noexcept;
  Outcome await(Members::iterator member, std::size_t bytes, std::size_t held,
                const CancelFlag& cancel);
  bool is_stuck() const;
  /// Returns whether it still fits beside the tasks that started before it.
  bool raise_share(Members::iterator member, std::size_t share);
  void release(std::size_t bytes) noexcept;

  MemoryBudget* budget_;
  std::size_t limit_;
  std::atomic<std::size_t> waiting_ = 0;  // For memory.

  std::mutex mutex_;
  std::condition_variable changed_;
  Members queued_;   // In the order in which they came.
  Members running_;  // In the order in which they started.
  std::size_t shares_ = 0;
  std::uint64_t releases_ = 0;
  std::map<StageId, std::size_t> raised_shares_;
};

/// One task's way to the pool. It belongs to the task's thread.
class TaskBudget final : public MemoryBudget {
 public:
  TaskBudget(TaskMemoryPool& pool, const CancelFlag& cancel) : pool_(&pool), cancel_(&cancel) {}

  /// Waits for the task's turn. It comes before any other call.
  void join(const StageGraph& graph);
  /// The last call, on the same thread.
  void leave() noexcept;
  /// Throws if the task is preempted, since there is no room for batches of this size.
  void expect_batches_of(std::size_t bytes);

  bool reserve(std::size_t bytes, std::size_t held, Need need) override;
  /// From any thread.
  void release(std::size_t bytes) noexcept override { pool_->release(bytes); }

  /// Whether the task was ended to free memory for others, which does not count as a failure.
  bool preempted() const { return preempted_; }

 private:
  TaskMemoryPool* pool_;
  const CancelFlag* cancel_;
  std::optional<TaskMemoryPool::Members::iterator> member_;
  std::size_t largest_batch_ = 0;
  bool preempted_ = false;
};

}  // namespace faro
