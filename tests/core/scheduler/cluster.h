#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/dag_scheduler.h"

namespace faro::test {

using Node = std::shared_ptr<RddNode>;

/// An attempt that the schedulers have launched, and the test has not ended.
struct Attempt {
  ExecutorId executor;
  Launch launch;
  std::string name;  ///< Its stage's last node and its first partition, as in "map2".
  bool cancelled = false;
};

/// The schedulers, with a clock and executors that do only what the test says. At its end it
/// checks that nothing is left of any job.
class Cluster final : Backend {
 public:
  explicit Cluster(std::uint32_t executors, std::uint32_t cores, const Limits& limits = {});
  ~Cluster() override;

  Node source(std::uint32_t partitions);
  Node narrow(const Node& parent);
  /// Its map tasks are called `name`.
  Node shuffled(const Node& parent, const std::string& name, std::uint32_t partitions);
  /// Its tasks are called `name`.
  void submit(const Node& parent, const std::string& name, bool side_effects = false,
              const std::string& group = {});

  /// A job for one partition.
  void submit_one(const Node& parent, const std::string& name, std::uint32_t partition);

  /// Executors share a host only if it is named.
  ExecutorId add_executor(std::uint32_t cores, const std::string& host = {},
                          const std::string& rack = {});
  void lose(ExecutorId executor);
  void pass(std::chrono::milliseconds time);

  /// The sorted names of the attempts that are not cancelled, between spaces.
  std::string running() const;
  /// The first of that name that runs.
  const Attempt& attempt(const std::string& name) const;
  /// A map task's rows, or a last task's result, are `rows`.
  void finish(const std::string& name, std::uint8_t rows = 0, std::vector<BlockNews> blocks = {});
  void fail(const std::string& name, const Failure& failure);
  /// Says that the output of that map of the shuffle that `reader` reads cannot be fetched.
  void fail_to_fetch(const std::string& name, const Node& reader, std::uint32_t map);
  /// Ends an attempt, be it cancelled or not.
  void end(AttemptId id, Finished finished);
  /// Finishes attempts until none is left, and returns their sorted names.
  std::string finish_all(std::uint8_t rows = 0);

  bool ended(const std::string& job) const { return outcomes_.contains(job); }
  /// The `rows` of each partition.
  Bytes result(const std::string& job) const;
  std::string error(const std::string& job) const;

  CacheId cache_of(const Node& node) const { return scheduler.caches().spec(node->id).value().id; }
  /// The messages of one kind that executors have got.
  template <class Message>
  std::vector<std::pair<ExecutorId, Message>> sent() const {
    std::vector<std::pair<ExecutorId, Message>> found;
    for (const auto& [executor, message] : sent_) {
      if (const auto* one = std::get_if<Message>(&message)) found.emplace_back(executor, *one);
    }
    return found;
  }

 private:
  void send(ExecutorId executor, Bytes message) override;
  void submit(JobSpec job, const Node& parent, const std::string& group);
  Node node(const std::string& name, std::uint32_t partitions);
  void finish(AttemptId id, std::uint8_t rows, std::vector<BlockNews> blocks);

  Time now_;
  SchedulerEnvironment environment_{*this, [this] { return now_; }};
  MapOutputs outputs_;
  Accumulators accumulators_;
  std::map<ExecutorId, Address> addresses_;
  std::map<RddId, std::string> names_;
  std::map<StageId, StageGraph> graphs_;
  std::map<std::pair<ShuffleId, std::uint32_t>, AttemptId> written_;
  std::map<std::string, JobOutcome> outcomes_;
  std::vector<std::pair<ExecutorId, ToExecutor>> sent_;
  std::uint32_t next_id_ = 0;
  std::uint32_t next_executor_ = 0;

 public:
  std::map<AttemptId, Attempt> attempts;
  DagScheduler scheduler;
};

}  // namespace faro::test
