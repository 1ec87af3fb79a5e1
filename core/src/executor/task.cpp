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
      partition_(launch.partitions.first),
      variables_(executor, cancel) {}

void Task::produce(const Compute& compute, Sink& out) {
  const std::optional<CachePlan>& cache = compute.node_->cache;
  cache ? read_cached(compute, *cache, out) : evaluate(compute, out);
}

void Task::evaluate(const Compute& compute, Sink& out) {
  const PlanNode& node = *compute.node_;
  if (node.withheld) throw WithheldNode();
  const auto function = detail::function_at<ComputeFunction>(node.compute.function);
  if (!node.accumulates) {
    function(compute, out);
    return variables_.check();
  }

  TaskVariables::Scope* reader = TaskVariables::current_scope();
  SinkOf to_reader([&](const Batch& batch) {
    const TaskVariables::Use use(variables_, reader);
    out.push(batch);
  });
  TaskVariables::Scope scope(variables_, node.id, compute.partition());
  const TaskVariables::Use use(variables_, &scope);
  function(compute, to_reader);
  variables_.check();
  scope.finish();
}

Bytes Task::run() {
  const auto start = std::chrono::steady_clock::now();
  const auto report = [&](Finished finished) {
    const std::chrono::nanoseconds took = std::chrono::steady_clock::now() - start;
    finished.attempt = launch_.attempt;
    finished.metrics = metrics_;
    finished.metrics.run_nanos = static_cast<std::uint64_t>(took.count());
    finished.metrics.peak_memory_bytes = memory_.peak();
    for (const CacheKey key : executor_->blocks().take_evicted())
      block_news_.push_back({key, executor_->id(), false});
    finished.blocks = block_news_;
    return encode(std::move(finished));
  };
  try {
    scope_.cancel.check();
    const PlanNode& last = plan_->nodes.front();
    SinkOf nowhere([](const Batch&) {});
    const TaskVariables::Use use(variables_, nullptr);
    evaluate(Compute(*this, last, partition_), nowhere);
    Finished finished{.result = to_bytes(result_.view()),
                      .status = std::move(status_),
                      .updates = variables_.report(false)};
    result_ = Buffer();
    return report(std::move(finished));
  } catch (...) {
    Failure failure = current_failure();
    failure.partition = partition_;
    try {
      return report({.failure = failure, .updates = variables_.report(true)});
    } catch (...) {
      return report({.failure = std::move(failure)});  // The updates are too large to send.
    }
  }
}

}  // namespace faro
