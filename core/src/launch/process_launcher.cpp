#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "executor/executor.h"
#include "faro/net/node.h"
#include "launch/child.h"
#include "launch/launcher.h"

namespace faro {
namespace {

using namespace std::chrono_literals;

/// Executors as child processes. A thread for each place starts one, waits for its end, and starts
/// the next.
class ProcessLauncher final : public Launcher {
 public:
  ProcessLauncher(const LaunchSpec& spec, LauncherHost& host)
      : spec_(spec),
        host_(&host),
        node_(spec.conf, spec.secret,
              {.handler = [&host](ByteView message) { return host.handle(message); },
               .on_lost_posts = [this](const Address& peer, const Error&) { distrust(peer); }},
              spec.log) {}
  ~ProcessLauncher() override { ProcessLauncher::stop(); }

  void start() override {
    for (std::uint32_t i = 0; i < spec_.master.executors; ++i)
      keepers_.emplace_back([this] { keep_place(); });
  }

  bool joined(ExecutorId executor, const Address& address) override {
    const std::lock_guard lock(mutex_);
    const auto found = running_.find(executor);
    if (found == running_.end()) return false;
    found->second.address = address;
    return true;
  }

  void send(ExecutorId executor, Bytes message) override {
    std::unique_lock lock(mutex_);
    const auto found = running_.find(executor);
    if (found == running_.end()) return;
    const Address address = found->second.address;
    lock.unlock();
    node_.post(address, std::move(message));
  }

  void kill(ExecutorId executor, const std::string& cause) override {
    const std::lock_guard lock(mutex_);
    const auto found = running_.find(executor);
    if (found == running_.end()) return;
    found->second.cause = cause;
    found->second.child->kill();
  }

  void stop() override {
    constexpr std::chrono::seconds kPatience(5);
    std::unique_lock lock(mutex_);
    stopping_ = true;
    for (auto& [id, executor] : running_) executor.child->dismiss();
    ended_.notify_all();
    ended_.wait_for(lock, kPatience, [&] { return running_.empty(); });
    lock.unlock();
    kill();
    for (std::thread& keeper : std::exchange(keepers_, {})) keeper.join();
  }

  void kill() override {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    for (auto& [id, executor] : running_) executor.child->kill();
    ended_.notify_all();
    ended_.wait(lock, [&] { return running_.empty(); });
  }

 private:
  struct Running {
    std::unique_ptr<Child> child;
    Address address;  // Empty until it has joined.
    std::optional<std::string> cause;
  };

  // An executor that may have missed a message cannot be trusted with another.
  void distrust(const Address& peer) {
    const std::lock_guard lock(mutex_);
    for (auto& [id, executor] : running_) {
      if (executor.address == peer && !stopping_) executor.child->kill();
    }
  }

  void keep_place() {
    try {
      restart_until_stopped();
    } catch (...) {
      const Error error = current_error().within("cannot start an executor");
      if (++given_up_ == spec_.master.executors) return host_->give_up(error);
      spec_.log(LogLevel::warn, fmt::format("{}; going on with the others", error.what()));
    }
  }

  // Executors that keep dying young are restarted ever more slowly.
  void restart_until_stopped() {
    constexpr int kMostFalseStarts = 3;
    int false_starts = 0;
    std::chrono::milliseconds pause = 0ms;
    while (true) {
      const auto started = std::chrono::steady_clock::now();
      const std::optional<End> end = run_executor();
      if (!end) return;
      false_starts = end->joined ? 0 : false_starts + 1;
      if (false_starts == kMostFalseStarts) throw Error(ErrorCode::failed, end->cause);
      const bool young = std::chrono::steady_clock::now() - started < 1s + pause;
      pause = young ? std::clamp(2 * pause, 10ms, 1000ms) : 0ms;
      std::unique_lock lock(mutex_);
      ended_.wait_for(lock, pause, [&] { return stopping_; });
    }
  }

  struct End {
    bool joined;
    std::string cause;
  };

  // Returns nothing once the launcher stops.
  std::optional<End> run_executor() {
    std::unique_lock lock(mutex_);
    if (stopping_) return std::nullopt;
    const Bootstrap bootstrap = bootstrap_for(ExecutorId(next_id_++));
    const Bytes encoded = encode(bootstrap);
    auto started = std::make_unique<Child>();
    Child& child = *(running_[bootstrap.executor].child = std::move(started));
    lock.unlock();
    spec_.log(LogLevel::info,
              fmt::format("executor {} is process {}", bootstrap.executor.value, child.id()));
    host_->executor_started(bootstrap.executor);
    child.send(encoded);
    const std::string exit = child.wait();

    lock.lock();
    const Running ended = std::move(running_.extract(bootstrap.executor).mapped());
    const Address& address = ended.address;
    const std::string cause = ended.cause.value_or(exit);
    const bool stopping = stopping_;
    ended_.notify_all();
    lock.unlock();
    if (!address.empty()) node_.forget(address);
    if (stopping) return std::nullopt;
    host_->executor_lost(bootstrap.executor, cause);
    std::error_code ignored;
    for (const std::string& folder : bootstrap.scratch_parents)
      std::filesystem::remove_all(folder, ignored);
    return End{!address.empty(), cause};
  }

  Bootstrap bootstrap_for(ExecutorId id) const {
    Bootstrap bootstrap{id, spec_.master.cores, node_.address(), spec_.secret, spec_.conf};
    bootstrap.conf.set(kExecutorMemory.key, fmt::format("{}b", spec_.master.memory.value()),
                       "spark.master");
    for (const std::string& parent : spec_.scratch_parents) {
      bootstrap.scratch_parents.push_back(fmt::format("{}/executor-{}", parent, id.value));
    }
    return bootstrap;
  }

  LaunchSpec spec_;
  LauncherHost* host_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::map<ExecutorId, Running> running_;
  std::uint32_t next_id_ = 0;
  bool stopping_ = false;
  std::atomic<std::uint32_t> given_up_ = 0;
  std::vector<std::thread> keepers_;
  Node node_;  // Last, since its thread uses the others.
};

}  // namespace

std::unique_ptr<Launcher> make_process_launcher(const LaunchSpec& spec, LauncherHost& host) {
  if (!can_be_executor()) {
    throw Error(ErrorCode::invalid_argument,
                "executors in other processes are this same program, so its main must start with "
                "faro::run");
  }
  return std::make_unique<ProcessLauncher>(spec, host);
}

}  // namespace faro
