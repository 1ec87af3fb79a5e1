#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "driver/listener.h"

namespace faro {

/// Keeps the metrics of every task and stage, for `spark.faro.metrics.file`.
class MetricsReport final : public Listener {
 public:
  /// Throws now if the file cannot be written.
  MetricsReport(const std::string& path, Clock clock);

  void stage_started(const StageInfo& stage) override;
  void stage_ended(const StageInfo& stage, bool complete) override;
  void task_ended(const TaskInfo& task, const Finished& finished) override;

  void write() const;

 private:
  struct TaskRun {
    TaskInfo info;
    TaskMetrics metrics;
    std::optional<std::string> error;
  };
  struct StageRun {
    std::string name;
    Time started;
    Time ended;
    bool complete = false;
    std::vector<TaskRun> tasks;
  };

  std::string path_;
  Clock clock_;
  Time started_;
  std::map<std::pair<StageId, std::uint32_t>, StageRun> stages_;
};

}  // namespace faro
