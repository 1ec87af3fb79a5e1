#include "cluster.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace faro::test {
namespace {

std::string in_order(std::vector<std::string> names) {
  std::ranges::sort(names);
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : " ") + name;
  return text;
}

}  // namespace

Cluster::Cluster(std::uint32_t executors, std::uint32_t cores, const Limits& limits)
    : scheduler(environment_, outputs_, accumulators_, limits) {
  while (next_executor_ < executors) add_executor(cores);
}

Cluster::~Cluster() {
  EXPECT_EQ(running(), "");
  while (!attempts.empty()) end(attempts.begin()->first, {.failure = Failure{}});
  EXPECT_TRUE(scheduler.idle());
}

Node Cluster::node(const std::string& name, std::uint32_t partitions) {
  auto made = std::make_shared<RddNode>();
  made->id = RddId(next_id_++);
  made->name = names_[made->id] = name;
  made->partitions = partitions;
  return made;
}

Node Cluster::source(std::uint32_t partitions) { return node("source", partitions); }

Node Cluster::narrow(const Node& parent) {
  Node child = node("narrow", parent->partitions);
  child->parents = {parent};
  return child;
}

Node Cluster::shuffled(const Node& parent, const std::string& name, std::uint32_t partitions) {
  auto shuffle = std::make_shared<Shuffle>();
  shuffle->id = ShuffleId(next_id_++);
  shuffle->writer = node(name, parent->partitions);
  shuffle->writer->parents = {parent};
  shuffle->partitioning = std::make_shared<Partitioning>();
  shuffle->partitioning->partitions = partitions;
  Node reader = node("shuffle", partitions);
  reader->shuffles = {shuffle};
  return reader;
}

void Cluster::submit(const Node& parent, const std::string& name, bool side_effects,
                     const std::string& group) {
  JobSpec job{node(name, parent->partitions), std::vector<std::uint32_t>(parent->partitions),
              side_effects};
  std::iota(job.partitions.begin(), job.partitions.end(), 0U);
  submit(std::move(job), parent, group);
}

void Cluster::submit_one(const Node& parent, const std::string& name, std::uint32_t partition) {
  submit({node(name, parent->partitions), {partition}}, parent, {});
}

void Cluster::submit(JobSpec job, const Node& parent, const std::string& group) {
  job.last->parents = {parent};
  const auto done = [this, name = job.last->name](JobOutcome outcome) {
    EXPECT_TRUE(outcomes_.emplace(name, std::move(outcome)).second);
  };
  scheduler.submit(JobId(next_id_++), std::move(job), done, group);
}

ExecutorId Cluster::add_executor(std::uint32_t cores, const std::string& host,
                                 const std::string& rack) {
  const ExecutorId executor(next_executor_++);
  addresses_[executor] =
      (host.empty() ? "" : host + ":") + "executor-" + std::to_string(executor.value);
  scheduler.executor_added(executor, cores, addresses_[executor], rack + "/");
  return executor;
}

void Cluster::lose(ExecutorId executor) {
  std::erase_if(attempts, [&](const auto& entry) { return entry.second.executor == executor; });
  scheduler.executor_lost(executor, "the test said so");
}

void Cluster::pass(std::chrono::milliseconds time) {
  now_ += time;
  scheduler.tick();
}

void Cluster::send(ExecutorId executor, Bytes message) {
  const ToExecutor& decoded = sent_.emplace_back(executor, decode_to_executor(message)).second;
  if (const auto* plan = std::get_if<StageGraph>(&decoded)) graphs_[plan->stage] = *plan;
  if (const auto* launch = std::get_if<Launch>(&decoded)) {
    const std::string& name = names_.at(graphs_.at(launch->stage).nodes.front().id);
    attempts[launch->attempt] = {executor, *launch,
                                 name + std::to_string(launch->partitions.first)};
  }
  if (const auto* cancel = std::get_if<CancelAttempt>(&decoded)) {
    const auto found = attempts.find(cancel->attempt);
    if (found != attempts.end()) found->second.cancelled = true;
  }
}

std::string Cluster::running() const {
  std::vector<std::string> names;
  for (const auto& [id, attempt] : attempts) {
    if (!attempt.cancelled) names.push_back(attempt.name);
  }
  return in_order(std::move(names));
}

const Attempt& Cluster::attempt(const std::string& name) const {
  for (const auto& [id, attempt] : attempts) {
    if (attempt.name == name && !attempt.cancelled) return attempt;
  }
  throw std::logic_error(name + " is not among: " + running());
}

void Cluster::end(AttemptId id, Finished finished) {
  attempts.erase(id);
  finished.attempt = id;
  scheduler.task_finished(std::move(finished));
}

void Cluster::finish(AttemptId id, std::uint8_t rows, std::vector<BlockNews> blocks) {
  const Attempt& ending = attempts.at(id);
  Finished finished{.result = {rows}, .blocks = std::move(blocks)};
  if (const auto& output = graphs_.at(ending.launch.stage).output) {
    finished.status = {id, addresses_.at(ending.executor),
                       BlockSizes(std::vector<std::uint64_t>(output->partitions, 1)), 1, rows};
    if (!ending.cancelled) written_[{output->shuffle, ending.launch.partitions.first}] = id;
  }
  end(id, std::move(finished));
}

void Cluster::finish(const std::string& name, std::uint8_t rows, std::vector<BlockNews> blocks) {
  finish(attempt(name).launch.attempt, rows, std::move(blocks));
}

void Cluster::fail(const std::string& name, const Failure& failure) {
  end(attempt(name).launch.attempt, {.failure = failure});
}

void Cluster::fail_to_fetch(const std::string& name, const Node& reader, std::uint32_t map) {
  const ShuffleId shuffle = reader->shuffles.at(0)->id;
  fail(name, {.code = ErrorCode::fetch_failed,
              .message = "out of reach",
              .lost = Failure::Lost{{shuffle, written_.at({shuffle, map})}, map}});
}

std::string Cluster::finish_all(std::uint8_t rows) {
  std::vector<std::string> names;
  while (!attempts.empty()) {
    const auto& [id, first] = *attempts.begin();
    if (!first.cancelled) names.push_back(first.name);
    finish(id, rows, {});
  }
  return in_order(std::move(names));
}

Bytes Cluster::result(const std::string& job) const {
  Bytes rows;
  for (const Bytes& part : std::get<std::vector<Bytes>>(outcomes_.at(job)))
    rows.push_back(part.at(0));
  return rows;
}

std::string Cluster::error(const std::string& job) const {
  return std::get<Error>(outcomes_.at(job)).what();
}

}  // namespace faro::test
