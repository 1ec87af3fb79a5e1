// Executors inside the tasks of a holder application, under any master of spark-submit. The driver
// and the holder talk in lines over its stdin and stdout; Holder.java lists them.

#include <fmt/core.h>

#include <map>
#include <set>
#include <utility>

#include "faro/base/detail/hex.h"
#include "faro/base/detail/numbers.h"
#include "faro/base/text.h"
#include "faro/cluster/request.h"
#include "managers/cluster.h"
#include "managers/remote_executor.h"
#include "managers/spark_submit.h"
#include "process/command.h"

namespace faro {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kHolderMark = "faro-holder";
constexpr const char* kCannotEncrypt =
    "Spark's own settings have spark.io.encryption.enabled=true, and faro does not encrypt its "
    "files; put spark.local.dir on an encrypted disk, and give faro "
    "spark.io.encryption.enabled=false";

// Each word is "x" and hex digits, so that none is empty and any text can be one.
std::vector<std::string> holder_words(std::string_view line) {
  std::vector<std::string> words;
  for (const std::string& word : split_list(line, ' '))
    words.push_back(from_hex(std::string_view(word).substr(1)).value_or(""));
  return words;
}

class SparkCluster final : public Cluster {
 public:
  SparkCluster(const LaunchSpec& spec, const Conf& defaults)
      : log_(spec.log),
        request_(Request::parse(spec.conf)),
        holder_({.words = {find_spark_submit(), "--master", spec.master.url, "--deploy-mode",
                           "client", "--class", "io.faro.spark.holder.Holder", find_holder_jar()},
                 .on_output = [this](std::string_view line) { hear(line); },
                 .on_error = [this](std::string_view line) { hear_remark(line); },
                 .on_end = [this](const ChildProcess::End& end) { holder_ended(end); }}) {
    try {
      for (const auto& [key, value] : settings_for_spark(spec, defaults)) say({"set", key, value});
      for (const auto& [name, path] : files_to_ship(spec.registry, spec.conf))
        say({"ship", name, path});
      say({"submit"});
      await_containers(spec);
    } catch (...) {
      give_back();
      throw;
    }
  }
  ~SparkCluster() override { give_back(); }

  std::vector<Container> take_containers() override {
    const std::lock_guard lock(mutex_);
    if (failure_) throw Error(ErrorCode::failed, *failure_);
    return std::exchange(new_containers_, {});
  }

  std::unique_ptr<ExecutorHandle> start(const Container& container) override {
    std::unique_lock lock(mutex_);
    if (failure_ || !containers_.contains(container.name)) return nullptr;
    auto task = std::make_unique<Task>(*this, std::to_string(next_task_++), container);
    lock.unlock();
    say({"start", task->id(), container.name});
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
      if (!sealed.empty()) cluster_->say({"input", id_, as_text(sealed)});
    }
    void dismiss() override { cluster_->say({"stop", id_}); }
    void kill() override { executor_.presume_dead(); }
    std::string wait() override { return executor_.wait(); }

   private:
    SparkCluster* cluster_;
    std::string id_;
    Container container_;
    RemoteExecutor executor_;
  };

  void say(std::initializer_list<std::string_view> words) {
    std::string line;
    for (const std::string_view word : words) line += "x" + to_hex(as_bytes(word)) + " ";
    line.back() = '\n';
    holder_.write(as_bytes(line));
  }

  void hear(std::string_view line) {
    const std::size_t mark = line.find(kHolderMark);
    if (mark == std::string_view::npos) return hear_remark(line);
    std::vector<std::string> words = holder_words(line.substr(mark + kHolderMark.size()));
    words.resize(4);
    const std::string& verb = words[0];
    const std::string& subject = words[1];
    const std::lock_guard lock(mutex_);
    if (verb == "submitted") memory_ = leading_number<std::uint64_t>(subject);
    if (verb == "failed" && !failure_) failure_ = "Spark failed: " + quote(subject, 1000);
    if (verb == "refused" && !failure_) {
      failure_ = fmt::format(
          "the Spark cluster can never grant an executor with {}: its largest worker has {}; lower "
          "{} or {}",
          subject, words[2], kExecutorCores.key, kExecutorMemory.key);
    }
    if (verb == "encrypts") encrypts_ = true;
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

  // Of a stack trace, the first line says the most.
  void hear_remark(std::string_view line) {
    log_(LogLevel::debug, fmt::format("Spark: {}", line));
    const auto has = [&](std::string_view word) { return line.find(word) != line.npos; };
    // Nearly every Spark warns that it lacks Hadoop's native code.
    if (trim(line).empty() || line.starts_with('\t') || has(" INFO ") || has("NativeCodeLoader") ||
        has("log4j"))
      return;
    const std::lock_guard lock(mutex_);
    last_remark_ = line;
  }

  // The mutex is held.
  std::string after_last_remark() const {
    return last_remark_.empty() ? "" : ", after " + quote(last_remark_, 1000);
  }

  void holder_ended(const ChildProcess::End& end) {
    const std::lock_guard lock(mutex_);
    if (!failure_) {
      failure_ = fmt::format("spark-submit {}{}; spark.log.level=DEBUG shows its log", end.how,
                             after_last_remark());
    }
    for (const auto& [id, executor] : tasks_) executor->ended(*failure_);
  }

  // Spark does not say how many executors will come, so a pause among them ends the wait. Those
  // that come later are used too, but do not count toward the default number of partitions.
  void await_containers(const LaunchSpec& spec) {
    const auto checked = [&](const std::function<bool()>& done) {
      return [this, done] {
        const std::lock_guard lock(mutex_);
        if (encrypts_) throw Error(ErrorCode::invalid_argument, kCannotEncrypt);
        if (failure_) throw Error(ErrorCode::failed, *failure_);
        return done();
      };
    };
    const auto acceptance = [&] {
      const std::lock_guard lock(mutex_);
      return spec.master.url + " to accept the application" + after_last_remark();
    };
    await_answer(spec.conf, log_, acceptance, checked([&] { return memory_.has_value(); }));
    const auto what = [&] {
      const std::lock_guard lock(mutex_);
      return fmt::format(
          "{} to grant {}, which needs a worker with that much free", spec.master.url,
          Request{.cores = request_.cores.value_or(1), .memory = memory_}.describe());
    };
    await_grant(spec.conf, log_, what, checked([&] { return !new_containers_.empty(); }));
    await_answer(
        spec.conf, log_, [] { return "more executors"; }, checked([&] {
          std::uint64_t with_one_more = request_.cores.value_or(1);
          for (const Container& container : new_containers_) with_one_more += container.cores;
          return with_one_more > request_.most_cores.value_or(UINT32_MAX) ||
                 std::chrono::steady_clock::now() > last_added_ + 2s;
        }));
  }

  void give_back() {
    holder_.end_input();
    holder_.wait_for(15s);
  }

  Logger log_;
  Request request_;

  std::mutex mutex_;
  std::optional<std::uint64_t> memory_;  // Of Spark's executors, once it has the application.
  std::optional<std::string> failure_;
  bool encrypts_ = false;
  std::string last_remark_;
  std::set<std::string> containers_;
  std::vector<Container> new_containers_;
  std::chrono::steady_clock::time_point last_added_;
  std::map<std::string, RemoteExecutor*> tasks_;
  std::uint64_t next_task_ = 0;

  Command holder_;  // Last, since its thread uses the others.
};

}  // namespace

std::unique_ptr<Cluster> open_spark_cluster(const LaunchSpec& spec, const Conf& defaults) {
  return std::make_unique<SparkCluster>(spec, defaults);
}

}  // namespace faro
