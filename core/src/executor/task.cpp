#include "executor/task.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace faro {

bool TaskBudget::reserve(std::size_t bytes, std::size_t held, Need need) {
  if (!shared_->reserve(bytes, held, need)) return false;
  used_ += bytes;
  peak_ = std::max(peak_, used_);
  return true;
}

void TaskBudget::release(std::size_t bytes) noexcept {
  shared_->release(bytes);
  used_ -= bytes;
}

Task::Task(Executor& executor, const StagePlan& plan, const Launch& launch,
           const CancelFlag& cancel)
    : executor_(&executor),
      plan_(&plan),
      launch_(launch),
      memory_(executor.memory()),
      scope_{memory_, executor.scratch(), cancel, metrics_},
      partition_(launch.partitions.first) {}

Bytes Task::run() {
  const auto start = std::chrono::steady_clock::now();
  const auto report = [&](Finished finished) {
    const std::chrono::nanoseconds took = std::chrono::steady_clock::now() - start;
    finished.attempt = launch_.attempt;
    finished.metrics = metrics_;
    finished.metrics.run_nanos = static_cast<std::uint64_t>(took.count());
    finished.metrics.peak_memory_bytes = memory_.peak();
    return encode(std::move(finished));
  };
  try {
    scope_.cancel.check();
    const PlanNode& last = plan_->nodes.front();
    SinkOf nowhere([](const Batch&) {});
    function_at<ComputeFunction>(last.compute.function)(Compute(*this, last, partition_), nowhere);
    Finished finished{.result = to_bytes(result_.view()), .status = std::move(status_)};
    result_ = Buffer();
    return report(std::move(finished));
  } catch (...) {
    Failure failure = current_failure();
    failure.partition = partition_;
    return report({.failure = std::move(failure)});
  }
}

}  // namespace faro
