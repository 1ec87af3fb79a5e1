#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "faro/core/shared.h"
#include "faro/serde/objects.h"
#include "protocol/messages.h"

/// Broadcasts and accumulators in an executor.
namespace faro {

class Executor;

/// The one value in a stream of Plans::for_control.
std::shared_ptr<Objects> decode_object(Plans& plans, const faro_type& type, ByteView stream);

/// So many of the latest broadcasts stay in memory, whatever their sizes.
inline constexpr std::size_t kRecentBroadcasts = 8;

/// The values that an executor has fetched. One that no task has used while many others came is
/// dropped, since the program has probably let go of it. It is shared between threads.
class BroadcastCopies {
 public:
  std::shared_ptr<Objects> get(Executor& executor, SharedId id, const faro_type& type,
                               const CancelFlag& cancel);
  /// Where a value that `get` gave keeps its bytes. Tasks share the answer, which takes a sort.
  std::shared_ptr<const detail::Extents> extents(SharedId id, const Objects& value,
                                                 detail::AddExtents add);
  /// The caller chooses where it is freed.
  std::shared_ptr<void> take(SharedId id);

 private:
  /// How many values and bytes had been fetched at some time.
  struct Fetched {
    std::uint64_t values = 0;
    std::uint64_t bytes = 0;
  };
  struct Copy {
    std::mutex fetching;
    std::shared_ptr<Objects> value;
    std::shared_ptr<const detail::Extents> extents;
    std::size_t size = 0;  // `mutex_` guards these two.
    Fetched used;
  };

  void note_fetch(Copy& copy, std::size_t size);

  std::mutex mutex_;
  std::map<SharedId, std::shared_ptr<Copy>> copies_;
  Fetched fetched_;
  Fetched swept_;
};

/// What the handles in one task's closures lead to.
class TaskVariables {
 public:
  class Scope;

  /// While it lives, handles on this thread lead to a task, and updates go to a scope, if any.
  class Use {
   public:
    Use(TaskVariables& task, Scope* scope);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();

   private:
    TaskVariables* task_;
    Scope* scope_;
  };

  TaskVariables(Executor& executor, const CancelFlag& cancel)
      : executor_(&executor), cancel_(&cancel) {}

  /// This thread's task and scope, or null.
  static TaskVariables* current();
  static Scope* current_scope();

  const void* broadcast(SharedId id, const faro_type& type, detail::AddExtents add_extents);
  /// Whether the view may point into a broadcast that the task has read.
  bool may_be_in_broadcast(ByteView view);
  /// Throws again if a broadcast could not be had. A function may have caught that, and taken it
  /// for a bad record.
  void check() const;

  /// The partitions that were computed since a `mark` went into a cached block.
  std::size_t mark() const { return ended_.size(); }
  void note_cached(std::size_t mark, CacheId cache);
  /// A task that failed reports only the partitions that went into a cached block.
  std::vector<PartitionUpdates> report(bool failed) const;

 private:
  struct HeldBroadcast {
    std::shared_ptr<Objects> value;
    detail::AddExtents add_extents = nullptr;
    std::shared_ptr<const detail::Extents> extents;
  };
  struct Update {
    SharedId id;
    const faro_type* type;
    Objects value;
  };
  struct Computed {
    bool whole = false;
    std::optional<CacheId> kept_in;
    std::vector<Update> updates;
  };

  Executor* executor_;
  const CancelFlag* cancel_;
  detail::SharedSlots slots_;
  std::map<SharedId, HeldBroadcast> broadcasts_;
  std::map<std::pair<RddId, std::uint32_t>, Computed> computed_;
  std::vector<Computed*> ended_;
  std::exception_ptr failure_;
};

/// The updates of one node's function while it computes one partition. Batches are pushed from one
/// function into the next, so several scopes are open at once, and take turns.
class TaskVariables::Scope {
 public:
  Scope(TaskVariables& task, RddId node, std::uint32_t partition)
      : task_(&task), computed_(&task.computed_[{node, partition}]) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() { keep(); }

  void* update(SharedId id, const faro_type& type);
  /// The function has come to the partition's end.
  void finish();

 private:
  friend class Use;

  void keep() noexcept;

  TaskVariables* task_;
  Computed* computed_;
  detail::SharedSlots slots_;
  std::vector<Update> updates_;
};

}  // namespace faro
