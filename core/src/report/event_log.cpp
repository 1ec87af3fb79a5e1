#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <deque>
#include <map>
#include <set>

#include "faro/cluster/request.h"
#include "rdd/lineage.h"
#include "report/line_writer.h"
#include "report/reports.h"
#include "report/spark_events.h"

namespace faro {
namespace {

namespace events = spark_events;
using std::chrono::milliseconds;

/// Spark's log lists a job's stages and their sizes at its start, and faro settles them as it goes.
/// So the events from a job's start on wait in memory until it has ended.
class EventLog final : public Report {
 public:
  EventLog(const std::string& folder, const ReportSpec& spec)
      : clock_(spec.clock), epoch_(clock_() - std::chrono::system_clock::now().time_since_epoch()) {
    static std::atomic<unsigned> applications = 0;
    const std::string id = fmt::format("faro-{}-{}-{}", now(), getpid(), applications++);
    FileSystem& files = spec.file_systems.of(folder);
    files.make_folder(folder);
    std::string path = files.absolute(folder);
    path += (path.ends_with('/') ? "" : "/") + id;
    writer_.emplace(files.create(path, WriteMode::log));

    const std::string name = spec.conf.text(kAppName);
    log(events::log_start());
    log(events::environment(spec.shown));
    log(events::application_start(name.empty() ? program_invocation_short_name : name, id, now()));
    writer_->flush();
  }

  void executor_added(ExecutorId executor, std::uint32_t cores) override {
    log(events::executor_added(executor, cores, now()));
  }

  void executor_lost(ExecutorId executor, const std::string& cause) override {
    log(events::executor_removed(executor, cause, now()));
  }

  void job_started(JobId id, const RddNode& last) override {
    const auto job = jobs_[id] = std::make_shared<Job>(Job{last.id});
    for (std::vector<const RddNode*> unvisited{&last}; !unvisited.empty();) {
      const StageInputs inputs = stage_inputs(*unvisited.back());
      unvisited.pop_back();
      for (const auto& shuffle : inputs.shuffles) {
        if (!job->writers.insert(shuffle->writer->id).second) continue;
        const auto known = stages_.find(shuffle->writer->id);
        if (known == stages_.end() || !known->second.complete)
          unvisited.push_back(shuffle->writer.get());
      }
    }
    for (const auto& [stage_id, stage] : open_) {
      if (job->writers.contains(stage.last->id)) list(stage, *job);
    }
    const auto start = [id, job, time = now()] {
      Json ids = Json::array();
      Json infos = Json::array();
      for (const auto& [stage, info] : job->stages) {
        ids.push_back(stage.value);
        infos.push_back(info);
      }
      return events::job_start(id, ids, infos, time);
    };
    log_later(start, id);
  }

  void job_ended(JobId id, const Error* error) override {
    stages_.erase(jobs_.at(id)->last);
    jobs_.erase(id);
    log(events::job_end(id, error, now()));
  }

  void stage_started(const StageInfo& stage) override {
    open_[stage.id] = stage;
    stages_[stage.last->id] = {stage.id};
    for (const auto& [id, job] : jobs_) {
      if (job->last == stage.last->id) result_stages_.insert(stage.id);
      if (job->last == stage.last->id || job->writers.contains(stage.last->id)) list(stage, *job);
    }
    log(events::stage_submitted(events::stage_info(stage, parents_of(stage)),
                                millis(stage.started)));
  }

  void stage_ended(const StageInfo& stage, bool complete) override {
    if (const auto known = stages_.find(stage.last->id); known != stages_.end())
      known->second.complete = complete;
    log(events::stage_completed(events::stage_info(stage, parents_of(stage)), millis(stage.started),
                                now(), complete));
    open_.erase(stage.id);
  }

  void task_started(const TaskInfo& task) override {
    log_later([task, started = millis(task.started)] { return events::task_start(task, started); });
  }

  void task_ended(const TaskInfo& task, const Finished& finished) override {
    const events::TaskEnd end{finished.metrics, finished.failure,
                              !result_stages_.contains(task.stage), now()};
    log_later([task, started = millis(task.started), end] {
      return events::task_end(task, started, end);
    });
  }

  void finish(bool /*failed*/) override {
    jobs_.clear();
    log(events::application_end(now()));
    writer_->close();
  }

 private:
  struct Job {
    RddId last;
    std::set<RddId> writers;
    std::map<StageId, Json> stages;
  };
  struct Stage {
    StageId id;
    bool complete = false;
  };
  struct Waiting {
    std::function<Json()> event;
    std::optional<JobId> for_job;
  };

  events::Parents parents_of(const StageInfo& stage) const {
    events::Parents parents;
    for (const auto& shuffle : stage_inputs(*stage.last).shuffles) {
      if (const auto parent = stages_.find(shuffle->writer->id); parent != stages_.end())
        parents.emplace(parent->first, parent->second.id);
    }
    return parents;
  }

  // A job lists only the stages that run for it. The server would replace what it knows of an
  // earlier one with "skipped", and cannot draw an edge from a stage that is not listed.
  void list(const StageInfo& stage, Job& job) const {
    events::Parents parents = parents_of(stage);
    std::erase_if(parents, [&](const auto& parent) { return !job.stages.contains(parent.second); });
    job.stages.try_emplace(stage.id, events::stage_info(stage, parents));
  }

  std::int64_t millis(Time time) const {
    return duration_cast<milliseconds>(time - epoch_).count();
  }
  std::int64_t now() const { return millis(clock_()); }

  void log(Json event) {
    log_later([event = std::move(event)] { return event; });
  }

  // The text of a task's events is several times as large as what it is made from.
  void log_later(std::function<Json()> event, std::optional<JobId> for_job = {}) {
    waiting_.push_back({std::move(event), for_job});
    std::vector<LineWriter::Line> lines;
    for (; !waiting_.empty(); waiting_.pop_front()) {
      Waiting& next = waiting_.front();
      if (next.for_job && jobs_.contains(*next.for_job)) break;
      lines.emplace_back([event = std::move(next.event)] { return json_text(event()); });
    }
    if (!lines.empty()) writer_->add(std::move(lines));
  }

  Clock clock_;
  Time epoch_;
  std::optional<LineWriter> writer_;  // Its error stops the log, but no job.
  std::deque<Waiting> waiting_;
  std::map<JobId, std::shared_ptr<Job>> jobs_;
  std::map<RddId, Stage> stages_;  // By their last nodes.
  std::map<StageId, StageInfo> open_;
  std::set<StageId> result_stages_;
};

}  // namespace

std::string event_log_folder(const Conf& conf, const FileSystems& file_systems) {
  if (!conf.flag(kEventLog)) return {};
  try {
    return file_systems.resolve(conf.text(kEventLogDir));
  } catch (const Error& error) {
    conf.reject(kEventLogDir, fmt::format("a folder that faro can reach ({}); name one, or set "
                                          "{}=false",
                                          error.what(), kEventLog.key));
  }
}

std::unique_ptr<Report> make_event_log(const ReportSpec& spec) {
  const std::string folder = event_log_folder(spec.conf, spec.file_systems);
  if (folder.empty()) return nullptr;
  try {
    return std::make_unique<EventLog>(folder, spec);
  } catch (const Error& error) {
    throw error.within(kEventLogDir.key);
  }
}

}  // namespace faro
