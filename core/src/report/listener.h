#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "faro/core/rdd_node.h"
#include "protocol/messages.h"

namespace faro {

using JobId = Id<struct JobTag>;
using Time = std::chrono::steady_clock::time_point;
using Clock = std::function<Time()>;

/// One run of a stage. A map stage runs again, under the same id, for outputs that were lost.
struct StageInfo {
  StageId id;
  std::uint32_t run = 0;
  std::shared_ptr<RddNode> last;
  std::uint32_t tasks = 0;  ///< That this run has to do.
  Time started;
};

struct TaskInfo {
  StageId stage;
  std::uint32_t stage_run = 0;
  std::uint32_t index = 0;
  AttemptId attempt;
  std::uint32_t number = 0;  ///< How many attempts at this task came before.
  PartitionRange partitions;
  ExecutorId executor;
  Time started;
  bool speculative = false;  ///< Whether another attempt was running at its start.
};

/// Watches the schedulers, in their event loop. It must not throw or wait.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual void executor_added(ExecutorId, std::uint32_t /*cores*/) {}
  virtual void executor_lost(ExecutorId, const std::string& /*cause*/) {}
  virtual void job_started(JobId, const RddNode& /*last*/) {}
  /// `error` is null if it succeeded.
  virtual void job_ended(JobId, const Error* /*error*/) {}
  virtual void stage_started(const StageInfo&) {}
  virtual void stage_ended(const StageInfo&, bool /*complete*/) {}
  virtual void task_started(const TaskInfo&) {}
  /// It may come after the end of the task's stage.
  virtual void task_ended(const TaskInfo&, const Finished&) {}
};

}  // namespace faro
