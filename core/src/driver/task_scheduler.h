#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "driver/environment.h"
#include "driver/exclusions.h"
#include "driver/limits.h"

namespace faro {

/// Such as "10.0.0.7" for "tcp://10.0.0.7:4000".
std::string host_name_in(const Address& address);

/// Puts the tasks that are asked for on free cores, those of the earliest stage first. It knows
/// nothing of what stages mean to each other. It runs in the event loop.
class TaskScheduler {
 public:
  struct Ended {
    TaskInfo task;
    bool wanted;  ///< False if its stage was closed meanwhile, or another attempt won.
  };

  TaskScheduler(const SchedulerEnvironment& environment, const Limits& limits)
      : environment_(&environment),
        limits_(limits),
        exclusions_(environment.clock, limits.longest_exclusion) {}

  void add_executor(ExecutorId executor, std::uint32_t cores, const Address& address);
  /// Returns the attempts that ran there, each of which must still be ended.
  std::vector<TaskInfo> remove_executor(ExecutorId executor);
  void broadcast(const ToExecutor& message);

  /// `graph` is the stage's encoded StageGraph.
  void open(const StageInfo& stage, Bytes graph, const std::vector<PartitionRange>& tasks,
            bool may_speculate);
  /// For the attempts that start from now on.
  void replace_graph(StageId stage, Bytes graph);
  /// Whether a task is queued or running.
  bool is_active(StageId stage, std::uint32_t task) const;
  /// Queues a task that is not active. For a while, it waits for one of the `preferred` executors.
  void need(StageId stage, std::uint32_t task, const std::vector<ExecutorId>& preferred);
  /// Makes the task's retries wait for the machine, and then the executor, where it has failed
  /// least often. A failing executor is always idle, and would otherwise take every retry.
  void note_failure(const TaskInfo& failed);
  /// Counts an executor where the task's output was unreadable as one failure, if it has none yet.
  void avoid(StageId stage, std::uint32_t task, ExecutorId executor);
  /// For a while, tasks go to `source` only if no other executor can take them.
  void fetch_failed(ExecutorId source, ExecutorId reader);
  /// A paused stage starts no task.
  void pause(StageId stage, bool paused) { stages_.at(stage).paused = paused; }
  bool has_launched(StageId stage) const { return !stages_.at(stage).informed.empty(); }
  /// Cancels its attempts.
  void close(StageId stage);

  /// Frees the attempt's cores. Returns nothing if it had been ended already.
  std::optional<Ended> end(const Finished& finished);
  /// Launches what it can. Call it after each event.
  void dispatch();
  /// Gives slow tasks a second attempt. Call it often.
  void speculate();

  /// Whether it holds nothing of any stage or attempt.
  bool idle() const { return stages_.empty() && attempts_.empty(); }

 private:
  /// Where a task has failed, once for each time.
  using Failures = std::multiset<ExecutorId>;
  struct Task {
    PartitionRange partitions;
    std::uint32_t attempts = 0;
    std::uint32_t running = 0;  // Attempts that are wanted.
    bool queued = false;
    Failures failures;
  };
  /// A task may be in several queues. Its launch leaves stale entries, which `launch_next` skips.
  using Queue = std::deque<std::uint32_t>;
  struct Stage {
    StageInfo info;
    Bytes graph;
    bool speculates;
    std::vector<Task> tasks;
    Queue anywhere;
    std::map<ExecutorId, Queue> preferred;
    std::map<Failures, Queue> retries;
    Time waits_until;               // For the executors in `preferred`.
    std::set<ExecutorId> informed;  // Those that have the graph.
    std::vector<Time::duration> durations;
    bool paused = false;
  };

  /// An executor's rank for a task: the task's failures on its machine, those on the executor, and
  /// the severity of its exclusion. Lower is better.
  using Rank = std::tuple<std::size_t, std::size_t, std::uint32_t>;

  Rank rank(ExecutorId executor, const Failures& failures) const;
  /// Lets the tasks that prefer this executor run anywhere.
  void stop_waiting_for(ExecutorId executor);
  void stop_waiting_for_excluded();
  void note_success(const Task& task, ExecutorId executor);
  bool will_have_room(ExecutorId executor) const;
  /// Finds the best rank among the executors that will have room, and returns the one of that rank
  /// with the most free slots. If all of them are busy it returns nothing, and the task waits.
  std::optional<ExecutorId> freest_executor(const Failures& failures = {},
                                            std::optional<ExecutorId> other_than = {}) const;
  void dispatch_retries(Stage& stage);
  void dispatch_preferred(Stage& stage);
  void dispatch_anywhere(Stage& stage, Queue& queue);
  bool launch_next(Stage& stage, Queue& queue, ExecutorId executor);
  void launch(Stage& stage, std::uint32_t index, ExecutorId executor);
  void cancel(StageId stage, std::optional<std::uint32_t> task);
  void speculate(Stage& stage, Time now);

  const SchedulerEnvironment* environment_;
  Limits limits_;
  Exclusions exclusions_;
  std::map<ExecutorId, std::uint32_t> free_slots_;
  std::map<ExecutorId, std::string> machines_;  // Of lost executors too.
  std::map<StageId, Stage> stages_;
  std::map<AttemptId, Ended> attempts_;
  std::uint64_t next_attempt_ = 0;
  Time next_speculation_;
};

}  // namespace faro
