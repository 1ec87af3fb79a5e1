#include "executor/task.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "faro/cluster/crashes.h"

namespace faro {

Task::Task(Executor& executor, const StageGraph& graph, const Launch& launch,
           const CancelFlag& cancel)
    : executor_(&executor),
      graph_(&graph),
      launch_(launch),
      budget_(std::make_shared<TaskBudget>(executor.memory(), cancel)),
      memory_(std::make_shared<MemoryAccount>(budget_)),
      scope_{*memory_, executor.scratch(), cancel, metrics_, launch.index},
      partition_(launch.partitions.first),
      visited_(&graph.nodes.front()),
      variables_(executor, cancel) {}

void Task::produce(const Compute& compute, Sink& out) {
  const std::optional<CacheSpec>& cache = compute.node_->cache;
  cache ? read_cached(compute, *cache, out) : evaluate(compute, out);
}

void Task::evaluate(const Compute& compute, Sink& out) {
  const StageNode& node = *compute.node_;
  if (node.omitted) throw OmittedNode();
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

// Each node of a stage adds a few frames to the stack.
std::size_t Task::stack_size() const {
  constexpr std::size_t kFewNodes = 128;
  constexpr std::size_t kPerNode = 16 * kKiB;
  const std::size_t nodes = std::min(graph_->nodes.size(), kDeepestStage);
  return kStackSize + nodes / kFewNodes * kFewNodes * kPerNode;
}

Bytes Task::run() {
  if (stack_size() == kStackSize) return run_on_this_thread();
  Bytes report;
  try {
    WorkerPool(1, stack_size()).post([&] { report = run_on_this_thread(); });
  } catch (...) {
    report = encode(Finished{.attempt = launch_.attempt, .failure = current_failure()});
  }
  return report;
}

std::size_t Task::describe(std::span<char> room) const {
  return fmt::format_to_n(room.data(), room.size(), "stage {} ({}), partition {}: {}",
                          graph_->stage.value, graph_->nodes.front().title, partition_,
                          visited_->title)
      .size;
}

Bytes Task::run_on_this_thread() {
  const Activity activity([this](std::span<char> room) { return describe(room); });
  const auto start = std::chrono::steady_clock::now();
  const auto report = [&](Finished finished) {
    budget_->leave();
    const std::chrono::nanoseconds took = std::chrono::steady_clock::now() - start;
    finished.attempt = launch_.attempt;
    finished.metrics = metrics_;
    finished.metrics.run_nanos = static_cast<std::uint64_t>(took.count());
    finished.metrics.peak_memory_bytes = memory_->peak();
    for (const CacheKey key : executor_->blocks().take_evicted())
      block_news_.push_back({key, executor_->id(), false});
    finished.blocks = block_news_;
    return encode(std::move(finished));
  };
  try {
    budget_->join(*graph_);
    scope_.cancel.check();
    const StageNode& last = graph_->nodes.front();
    SinkOf nowhere([](const Batch&) {});
    const TaskVariables::Use use(variables_, nullptr);
    evaluate(Compute(*this, last, partition_), nowhere);
    Finished finished{.result = to_bytes(result_.view()),
                      .status = std::move(status_),
                      .updates = variables_.report(false)};
    result_ = Buffer();
    return report(std::move(finished));
  } catch (...) {
    Failure failure = blame_.failure(graph_->nodes.front());
    failure.partition = partition_;
    failure.preempted = budget_->preempted();
    try {
      return report({.failure = failure, .updates = variables_.report(true)});
    } catch (...) {
      return report({.failure = std::move(failure)});  // The updates are too large to send.
    }
  }
}

}  // namespace faro
