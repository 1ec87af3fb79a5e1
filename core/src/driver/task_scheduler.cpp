#include "driver/task_scheduler.h"

#include <algorithm>
#include <utility>

namespace faro {

void TaskScheduler::add_executor(ExecutorId executor, std::uint32_t cores) {
  free_cores_[executor] = cores;
}

std::vector<TaskInfo> TaskScheduler::remove_executor(ExecutorId executor) {
  free_cores_.erase(executor);
  std::vector<TaskInfo> lost;
  for (const auto& [id, attempt] : attempts_) {
    if (attempt.task.executor == executor) lost.push_back(attempt.task);
  }
  return lost;
}

void TaskScheduler::broadcast(const ToExecutor& message) {
  const Bytes bytes = encode(message);
  for (const auto& [executor, cores] : free_cores_) environment_->backend.send(executor, bytes);
}

void TaskScheduler::open(const StageInfo& stage, Bytes plan,
                         const std::vector<PartitionRange>& tasks) {
  Stage& opened = stages_[stage.id] = {stage.run, std::move(plan)};
  opened.tasks.reserve(tasks.size());
  for (const PartitionRange range : tasks) opened.tasks.push_back({range});
}

void TaskScheduler::need(StageId stage, std::uint32_t task) {
  Stage& state = stages_.at(stage);
  if (!std::exchange(state.tasks[task].active, true)) state.queue.push_back(task);
}

void TaskScheduler::close(StageId stage) {
  for (auto& [id, attempt] : attempts_) {
    if (attempt.task.stage == stage && std::exchange(attempt.wanted, false)) {
      environment_->backend.send(attempt.task.executor, encode(CancelAttempt{id}));
    }
  }
  for (const ExecutorId executor : stages_.at(stage).informed) {
    environment_->backend.send(executor, encode(DropStage{stage}));
  }
  stages_.erase(stage);
}

std::optional<TaskScheduler::Ended> TaskScheduler::end(const Finished& finished) {
  const auto entry = attempts_.extract(finished.attempt);
  if (!entry) return std::nullopt;
  const Ended& ended = entry.mapped();
  if (const auto cores = free_cores_.find(ended.task.executor); cores != free_cores_.end())
    ++cores->second;
  if (ended.wanted) stages_.at(ended.task.stage).tasks[ended.task.index].active = false;
  environment_->tell(&Listener::task_ended, ended.task, finished);
  return ended;
}

void TaskScheduler::dispatch() {
  for (auto& [id, stage] : stages_) {
    while (!stage.paused && !stage.queue.empty()) {
      const std::optional<ExecutorId> executor = freest_executor();
      if (!executor) return;
      launch(id, stage, *executor);
    }
  }
}

std::optional<ExecutorId> TaskScheduler::freest_executor() const {
  const auto best =
      std::ranges::max_element(free_cores_, {}, [](const auto& entry) { return entry.second; });
  if (best == free_cores_.end() || best->second == 0) return std::nullopt;
  return best->first;
}

void TaskScheduler::launch(StageId id, Stage& stage, ExecutorId executor) {
  const std::uint32_t index = stage.queue.front();
  stage.queue.pop_front();
  Task& task = stage.tasks[index];
  const TaskInfo info{.stage = id,
                      .stage_run = stage.run,
                      .index = index,
                      .attempt = AttemptId(next_attempt_++),
                      .number = task.attempts++,
                      .partitions = task.partitions,
                      .executor = executor,
                      .started = environment_->clock()};
  attempts_[info.attempt] = {info, true};
  --free_cores_[executor];
  environment_->tell(&Listener::task_started, info);
  if (stage.informed.insert(executor).second) environment_->backend.send(executor, stage.plan);
  environment_->backend.send(executor, encode(Launch{id, info.attempt, task.partitions}));
}

}  // namespace faro
