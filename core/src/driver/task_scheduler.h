#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "driver/listener.h"

namespace faro {

/// Puts the tasks that are asked for on free cores, those of the earliest stage first. It knows
/// nothing of what stages mean to each other. It runs in the event loop.
class TaskScheduler {
 public:
  struct Ended {
    TaskInfo task;
    bool wanted;  ///< False if its stage was closed meanwhile, or another attempt won.
  };

  explicit TaskScheduler(const SchedulerEnvironment& environment) : environment_(&environment) {}

  void add_executor(ExecutorId executor, std::uint32_t cores);
  /// Returns the attempts that ran there, each of which must still be ended.
  std::vector<TaskInfo> remove_executor(ExecutorId executor);
  void broadcast(const ToExecutor& message);

  /// `plan` is the stage's encoded StagePlan.
  void open(const StageInfo& stage, Bytes plan, const std::vector<PartitionRange>& tasks);
  /// Queues a task, unless it is queued or running.
  void need(StageId stage, std::uint32_t task);
  /// A paused stage starts no task.
  void pause(StageId stage, bool paused) { stages_.at(stage).paused = paused; }
  bool has_launched(StageId stage) const { return !stages_.at(stage).informed.empty(); }
  /// Cancels its attempts.
  void close(StageId stage);

  /// Frees the attempt's core. Returns nothing if it had been ended already.
  std::optional<Ended> end(const Finished& finished);
  /// Launches what it can. Call it after each event.
  void dispatch();

  /// Whether it holds nothing of any stage or attempt.
  bool idle() const { return stages_.empty() && attempts_.empty(); }

 private:
  struct Task {
    PartitionRange partitions;
    std::uint32_t attempts = 0;
    bool active = false;  // Queued or running.
  };
  struct Stage {
    std::uint32_t run;
    Bytes plan;
    std::vector<Task> tasks;
    std::deque<std::uint32_t> queue;
    std::set<ExecutorId> informed;  // Those that have the plan.
    bool paused = false;
  };

  std::optional<ExecutorId> freest_executor() const;
  void launch(StageId id, Stage& stage, ExecutorId executor);

  const SchedulerEnvironment* environment_;
  std::map<ExecutorId, std::uint32_t> free_cores_;
  std::map<StageId, Stage> stages_;
  std::map<AttemptId, Ended> attempts_;
  std::uint64_t next_attempt_ = 0;
};

}  // namespace faro
