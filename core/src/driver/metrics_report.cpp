#include "driver/metrics_report.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "faro/base/disk.h"
#include "metric_fields.h"

namespace faro {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const TaskMetrics& metrics) {
  Json fields;
  for (const MetricField& field : kMetricFields)
    fields[std::string(field.name)] = metrics.*field.member;
  return fields;
}

double seconds(Time from, Time to) { return std::chrono::duration<double>(to - from).count(); }

}  // namespace

MetricsReport::MetricsReport(const std::string& path, Clock clock)
    : path_(std::filesystem::absolute(path)), clock_(std::move(clock)), started_(clock_()) {
  local_disk().open(path_, OpenMode::append)->close();
}

void MetricsReport::stage_started(const StageInfo& stage) {
  stages_[{stage.id, stage.run}] = {stage.last->name, stage.started, stage.started};
}

void MetricsReport::stage_ended(const StageInfo& stage, bool complete) {
  StageRun& run = stages_.at({stage.id, stage.run});
  run.ended = clock_();
  run.complete = complete;
}

void MetricsReport::task_ended(const TaskInfo& task, const Finished& finished) {
  TaskRun run{task, finished.metrics};
  if (finished.failure) run.error = finished.failure->message;
  stages_.at({task.stage, task.stage_run}).tasks.push_back(std::move(run));
}

void MetricsReport::write() const {
  Json stages = Json::array();
  TaskMetrics all;
  for (const auto& [key, stage] : stages_) {
    Json tasks = Json::array();
    TaskMetrics total;
    for (const TaskRun& task : stage.tasks) {
      if (!task.error) add_metrics(total, task.metrics);
      tasks.push_back({{"task", task.info.index},
                       {"attempt", task.info.number},
                       {"executor", task.info.executor.value},
                       {"first_partition", task.info.partitions.first},
                       {"partitions", task.info.partitions.count},
                       {"start_seconds", seconds(started_, task.info.started)},
                       {"error", task.error ? Json(*task.error) : Json()},
                       {"metrics", to_json(task.metrics)}});
    }
    add_metrics(all, total);
    stages.push_back({{"stage", key.first.value},
                      {"run", key.second},
                      {"name", stage.name},
                      {"complete", stage.complete},
                      {"start_seconds", seconds(started_, stage.started)},
                      {"seconds", seconds(stage.started, stage.ended)},
                      {"metrics", to_json(total)},
                      {"tasks", std::move(tasks)}});
  }
  const Json report{{"seconds", seconds(started_, clock_())},
                    {"metrics", to_json(all)},
                    {"stages", std::move(stages)}};
  write_file(path_, as_bytes(report.dump(1, ' ', false, Json::error_handler_t::replace) + "\n"));
}

}  // namespace faro
