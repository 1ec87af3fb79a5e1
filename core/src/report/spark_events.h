#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "faro/base/conf.h"
#include "report/json.h"
#include "report/listener.h"

/// The events of Spark 4.1's log. A field that looks idle is there because the History Server drops
/// an event without it. Times are milliseconds since 1970.
namespace faro::spark_events {

Json log_start();
Json environment(const Conf& shown);
Json application_start(const std::string& name, const std::string& id, std::int64_t time);
Json application_end(std::int64_t time);
Json executor_added(ExecutorId executor, std::uint32_t cores, std::int64_t time);
Json executor_removed(ExecutorId executor, const std::string& cause, std::int64_t time);

/// The stages whose shuffles a stage reads, by their last nodes.
using Parents = std::map<RddId, StageId>;
Json stage_info(const StageInfo& stage, const Parents& parents);
Json stage_submitted(Json info, std::int64_t time);
Json stage_completed(Json info, std::int64_t started, std::int64_t time, bool complete);

Json job_start(JobId job, const Json& stage_ids, const Json& stage_infos, std::int64_t time);
Json job_end(JobId job, const Error* error, std::int64_t time);

struct TaskEnd {
  TaskMetrics metrics;
  std::optional<Failure> failure;
  bool writes_shuffle = false;
  std::int64_t time = 0;
};
Json task_start(const TaskInfo& task, std::int64_t started);
Json task_end(const TaskInfo& task, std::int64_t started, const TaskEnd& end);

}  // namespace faro::spark_events
