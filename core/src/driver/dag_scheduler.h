#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "driver/listener.h"
#include "driver/planner.h"
#include "driver/task_scheduler.h"
#include "faro/core/context.h"
#include "faro/shuffle/map_outputs.h"

namespace faro {

/// A result for each partition, or why there is none.
using JobOutcome = std::variant<std::vector<Bytes>, Error>;

/// Cuts jobs into stages at their shuffles, and runs whatever they lack. It does not remember what
/// it meant to do: after any change it works that out anew from which outputs exist, so that a
/// first run and a recovery are the same code. It runs in the event loop.
class DagScheduler {
 public:
  struct Limits {
    std::uint32_t task_failures = 1;
    std::uint32_t output_losses = 4;
    std::uint32_t grouping_cores = 0;  ///< For group_partitions.
  };

  /// The references outlive it.
  DagScheduler(const SchedulerEnvironment& environment, MapOutputs& outputs, Limits limits)
      : environment_(&environment), outputs_(&outputs), limits_(limits), tasks_(environment) {}

  /// The placements of its lineage must be prepared.
  void submit(JobId id, JobSpec spec, std::function<void(JobOutcome)> done);
  void fail_all_jobs(const Error& error);
  void task_finished(Finished finished);
  void executor_added(ExecutorId executor, std::uint32_t cores, const Address& address);
  void executor_lost(ExecutorId executor, const std::string& cause);
  void shuffle_removed(ShuffleId shuffle);

  /// Whether it holds nothing of any job.
  bool idle() const {
    return jobs_.empty() && map_stages_.empty() && open_.empty() && tasks_.idle();
  }

 private:
  /// A stage, for as long as some job needs it.
  struct Stage {
    std::shared_ptr<RddNode> last;
    StageInputs inputs;
    std::shared_ptr<Shuffle> output;  // Null for a job's last stage.
    std::vector<JobId> jobs;          // Those that need it.
    std::optional<StageInfo> run;     // Set while it is open in the task scheduler.
    std::vector<std::uint32_t> failures;
  };
  /// What stays known of a stage between its runs.
  struct History {
    std::optional<StageId> id;
    std::uint32_t runs = 0;
    std::vector<PartitionRange> tasks;
  };
  struct Job {
    Stage stage;
    History history;
    bool side_effects;
    std::vector<std::optional<Bytes>> results;
    std::size_t missing;
    std::function<void(JobOutcome)> done;
  };
  struct ShuffleState {
    History history;
    std::set<ShuffleId> readers;                    // Shuffles whose map tasks have read this one.
    std::map<std::uint32_t, std::uint32_t> losses;  // By map, since a job last succeeded.
  };

  // Deciding what to run: dag_scheduler.cpp.
  void refresh();
  void find_needed_stages();
  bool advance(Stage& stage);
  void open(Stage& stage);
  void close(Stage& stage, bool complete);
  bool is_done(const Stage& stage, std::uint32_t task) const;
  History& history(const Stage& stage);
  void end_job(JobId id, JobOutcome outcome);
  void fail_jobs(const Stage& stage, const Error& error);

  // What the end of a task leads to: recovery.cpp.
  void handle(Finished finished);
  void succeeded(Stage& stage, const TaskInfo& task, Finished finished);
  void failed(Stage& stage, const TaskInfo& task, const Failure& failure);
  void roll_back(ShuffleId changed);

  const SchedulerEnvironment* environment_;
  MapOutputs* outputs_;
  Limits limits_;
  TaskScheduler tasks_;
  std::map<JobId, Job> jobs_;
  std::map<ShuffleId, Stage> map_stages_;
  std::map<StageId, Stage*> open_;
  std::map<ShuffleId, ShuffleState> shuffles_;
  std::map<StageId, ShuffleId> written_by_;
  std::map<ExecutorId, Address> addresses_;
  std::uint32_t next_stage_ = 0;
  bool changed_ = false;  // Whether `refresh` has anything to work out.
};

}  // namespace faro
