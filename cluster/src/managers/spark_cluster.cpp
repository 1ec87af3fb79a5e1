// Executors inside the tasks of a holder application, under any master of spark-submit.

#include <fmt/core.h>

#include <map>
#include <set>
#include <utility>

#include "faro/base/detail/numbers.h"
#include "faro/base/text.h"
#include "faro/cluster/request.h"
#include "managers/cluster.h"
#include "managers/holder.h"
#include "managers/remote_executor.h"

namespace faro {
namespace {

using namespace std::chrono_literals;

class SparkCluster final : public Cluster {
 public:
  SparkCluster(const LaunchSpec& spec, const Conf& defaults)
      : log_(spec.log),
        request_(Request::parse(spec.conf)),
        holder_(spec, {.on_line = [this](const Holder::Words& words) { hear(words); },
                       .on_end = [this](const std::string& cause) { holder_ended(cause); }}) {
    holder_.prepare(spec, defaults);
    holder_.say({"submit"});
    await_containers(spec);
  }

  std::vector<Container> take_containers() override {
    check_holder();
    const std::lock_guard lock(mutex_);
    return std::exchange(new_containers_, {});
  }

  std::unique_ptr<ExecutorHandle> start(const Container& container) override {
    std::unique_lock lock(mutex_);
    if (holder_.failure() || !containers_.contains(container.name)) return nullptr;
    auto task = std::make_unique<Task>(*this, std::to_string(next_task_++), container);
    lock.unlock();
    holder_.say({"start", task->id(), container.name});
    return task;
  }

  void adapt(Conf& of_executor) const override { of_executor.set(kPlugins.key, "", "the holder"); }

 private:
  class Task final : public ExecutorHandle {
   public:
    /// The cluster's mutex is held.
    Task(SparkCluster& cluster, std::string id, Container container)
        : cluster_(&cluster), id_(std::move(id)), container_(std::move(container)) {
      cluster.tasks_[id_] = &executor_;
    }
    ~Task() override {
      Task::dismiss();
      const std::lock_guard lock(cluster_->mutex_);
      cluster_->tasks_.erase(id_);
    }

    const std::string& id() const { return id_; }
    std::string describe() const override {
      return fmt::format("a task of Spark's executor {} on {}", container_.name, container_.host);
    }
    void send(ByteView bootstrap) override {
      const Bytes sealed = executor_.sealed(bootstrap);
      if (!sealed.empty()) cluster_->holder_.say({"input", id_, as_text(sealed)});
    }
    void dismiss() override { cluster_->holder_.say({"stop", id_}); }
    void kill() override { executor_.presume_dead(); }
    std::string wait() override { return executor_.wait(); }

   private:
    SparkCluster* cluster_;
    std::string id_;
    Container container_;
    RemoteExecutor executor_;
  };

  void check_holder() const {
    if (const std::optional<Error> failure = holder_.failure()) throw Error(*failure);
  }

  void hear(const Holder::Words& words) {
    const std::string& verb = words[0];
    const std::string& subject = words[1];
    const std::lock_guard lock(mutex_);
    if (verb == "submitted") {
      memory_ = leading_number<std::uint64_t>(subject);
      expected_ = leading_number<std::size_t>(words[2]);
    }
    if (verb == "removed") containers_.erase(subject);
    if (verb == "added") {
      containers_.insert(subject);
      new_containers_.push_back({subject, words[2], leading_number<std::uint32_t>(words[3]),
                                 request_.memory.value_or(memory_.value_or(0))});
      last_added_ = std::chrono::steady_clock::now();
    }
    const auto task = tasks_.find(subject);
    if (task == tasks_.end()) return;
    if (verb == "output") task->second->heard(words[2]);
    if (verb == "ended") {
      task->second->ended(words[2] + (words[3].empty() ? "" : ", after " + quote(words[3], 1000)));
    }
  }

  void holder_ended(const std::string& cause) {
    const std::lock_guard lock(mutex_);
    for (const auto& [id, executor] : tasks_) executor->ended(cause);
  }

  std::string awaited_grant(const std::string& master) {
    const std::lock_guard lock(mutex_);
    const std::string executor =
        Request{.cores = request_.cores.value_or(1), .memory = memory_}.describe();
    if (const std::optional<std::string> queued = holder_.queued())
      return fmt::format("YARN to grant {} to {}", executor, *queued);
    return fmt::format("{} to grant {}, which needs a worker with that much free", master,
                       executor);
  }

  // Standalone mode does not say how many executors will come, and YARN may not have room for all.
  // So a pause among them ends the wait. Those that come later are used too, but do not count
  // toward the default number of partitions. The mutex is held.
  bool has_enough() const {
    const auto pause = std::chrono::steady_clock::now() - last_added_;
    if (expected_ > 0) return new_containers_.size() >= expected_ || pause > 10s;
    std::uint64_t with_one_more = request_.cores.value_or(1);
    for (const Container& container : new_containers_) with_one_more += container.cores;
    return with_one_more > request_.most_cores.value_or(UINT32_MAX) || pause > 2s;
  }

  void await_containers(const LaunchSpec& spec) {
    const auto checked = [&](const std::function<bool()>& done) {
      return [this, done] {
        check_holder();
        const std::lock_guard lock(mutex_);
        return done();
      };
    };
    await_answer(
        spec.conf, log_, [&] { return holder_.awaited_acceptance(); },
        checked([&] { return memory_ || holder_.queued(); }));
    await_grant(
        spec.conf, log_, [&] { return awaited_grant(spec.master.url); },
        checked([&] { return !new_containers_.empty(); }));
    await_answer(
        spec.conf, log_, [] { return "more executors"; }, checked([&] { return has_enough(); }));
  }

  Logger log_;
  Request request_;

  std::mutex mutex_;
  std::optional<std::uint64_t> memory_;  // Of Spark's executors, once it has the application.
  std::size_t expected_ = 0;             // The executors that it has asked for, if it knows.
  std::set<std::string> containers_;
  std::vector<Container> new_containers_;
  std::chrono::steady_clock::time_point last_added_;
  std::map<std::string, RemoteExecutor*> tasks_;
  std::uint64_t next_task_ = 0;

  Holder holder_;  // Last, since its thread uses the others.
};

}  // namespace

std::unique_ptr<Cluster> open_spark_cluster(const LaunchSpec& spec, const Conf& defaults) {
  return std::make_unique<SparkCluster>(spec, defaults);
}

}  // namespace faro
