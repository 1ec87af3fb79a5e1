#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "faro/base/scratch.h"
#include "faro/cluster/request.h"
#include "faro/net/node.h"
#include "managers/bootstraps.h"
#include "managers/cluster.h"
#include "managers/yarn.h"

namespace faro {
namespace {

using namespace std::chrono_literals;

std::unique_ptr<Cluster> open_cluster(const LaunchSpec& spec) {
  switch (spec.master.kind) {
    case Master::Kind::spark:
      return spec.master.url == kYarn ? open_yarn_cluster(spec) : open_standalone_cluster(spec);
    case Master::Kind::slurm: return open_slurm_cluster(spec);
    default: return open_local_cluster(spec);
  }
}

/// Executors as processes, here or on a cluster. A thread for each container starts one, waits for
/// its end, and starts the next.
class ProcessLauncher final : public Launcher {
 public:
  ProcessLauncher(const LaunchSpec& spec, LauncherListener& driver)
      : spec_(spec),
        driver_(&driver),
        cluster_(open_cluster(spec_)),
        first_containers_(cluster_->take_containers()),
        listening_(listening_conf(spec.conf, first_containers_)),
        node_(listening_, spec.secret,
              {.handler = [&driver](ByteView message) { return driver.handle(message); },
               .on_lost_posts = [this](const Address& peer,
                                       const Error&) { kill_after_lost_message(peer); }},
              spec.log) {}
  ~ProcessLauncher() override { ProcessLauncher::stop(); }

  std::vector<std::uint32_t> cores() const override {
    std::vector<std::uint32_t> cores(first_containers_.size());
    std::ranges::transform(first_containers_, cores.begin(), &Container::cores);
    return cores;
  }

  void start() override {
    keep(first_containers_);
    if (spec_.master.remote()) watcher_ = std::thread([this] { watch_cluster(); });
  }

  std::optional<std::uint32_t> joined(ExecutorId executor, const Address& address) override {
    const std::lock_guard lock(mutex_);
    const auto found = running_.find(executor);
    if (found == running_.end()) return std::nullopt;
    found->second.address = address;
    found->second.keeper->failed_starts = 0;
    return found->second.keeper->container.cores;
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
    found->second.handle->kill();
  }

  void stop() override {
    // Remote executors get longer to quit, since the driver cannot remove their files for them.
    const std::chrono::seconds patience = spec_.master.remote() ? 20s : 5s;
    std::unique_lock lock(mutex_);
    stopping_ = true;
    for (auto& [id, executor] : running_) executor.handle->dismiss();
    changed_.notify_all();
    changed_.wait_for(lock, patience, [&] { return running_.empty(); });
    lock.unlock();
    kill();
    if (watcher_.joinable()) watcher_.join();
    for (Keeper& keeper : keepers_) {
      if (keeper.thread.joinable()) keeper.thread.join();
    }
    cluster_.reset();
  }

  void kill() override {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    for (auto& [id, executor] : running_) executor.handle->kill();
    changed_.notify_all();
    changed_.wait(lock, [&] { return running_.empty(); });
  }

 private:
  static constexpr int kMostFailedStarts = 3;

  struct Keeper {
    explicit Keeper(Container kept) : container(std::move(kept)) {}

    Container container;
    int failed_starts = 0;  // In a row.
    bool gone = false;
    std::vector<std::string> stale_folders;  // For the next executor to remove. Needs no lock.
    std::thread thread;
  };
  struct Running {
    std::unique_ptr<ExecutorHandle> handle;
    Keeper* keeper;
    Address address;  // Empty until it has joined.
    std::optional<std::string> cause;
  };
  struct End {
    bool joined;
    std::string cause;
  };

  // An executor that may have missed a message is killed, since its state is then unknown.
  void kill_after_lost_message(const Address& peer) {
    const std::lock_guard lock(mutex_);
    for (auto& [id, executor] : running_) {
      if (executor.address == peer && !stopping_) executor.handle->kill();
    }
  }

  // Returns false once the launcher stops.
  bool rest(std::chrono::milliseconds time) {
    std::unique_lock lock(mutex_);
    return !changed_.wait_for(lock, time, [&] { return stopping_; });
  }

  void keep(const std::vector<Container>& containers) {
    const std::lock_guard lock(mutex_);
    for (const Container& container : containers) {
      Keeper& keeper = keepers_.emplace_back(container);
      keeper.thread = std::thread([this, &keeper] { keep_container(keeper); });
    }
  }

  // The mutex is held.
  bool has_usable_container() const {
    return std::ranges::any_of(keepers_, [](const Keeper& keeper) {
      return !keeper.gone && keeper.failed_starts < kMostFailedStarts;
    });
  }

  // A cluster may grant more containers at any time, and take any away.
  void watch_cluster() {
    constexpr std::chrono::milliseconds kStep(50);
    try {
      for (std::int64_t empty_for = 0; rest(kStep);) {
        keep(cluster_->take_containers());
        const std::lock_guard lock(mutex_);
        empty_for = has_usable_container() ? 0 : empty_for + kStep.count();
        if (!waited_too_long(spec_.conf, empty_for)) continue;
        throw Error(
            ErrorCode::failed,
            fmt::format("the cluster took the executors away, and granted no other within {}",
                        kClusterTimeout.key));
      }
    } catch (...) {
      driver_->give_up(current_error());
    }
  }

  // The pause before a restart doubles while executors keep dying soon after their start. A
  // container where none starts is still tried now and then, since its machine may come back.
  void keep_container(Keeper& keeper) {
    for (std::chrono::milliseconds pause = 0ms; rest(pause);) {
      const auto started = std::chrono::steady_clock::now();
      std::optional<End> end;
      try {
        end = run_executor(keeper);
      } catch (...) {
        end = {false, current_error().what()};
      }
      if (!end) break;
      const bool young = std::chrono::steady_clock::now() - started < 1s + pause;
      if (!end->joined && count_failed_start(keeper, end->cause)) {
        pause = std::clamp(2 * pause, 1000ms, 30000ms);
      } else {
        pause = young ? std::clamp(2 * pause, 10ms, 1000ms) : 0ms;
      }
    }
    const std::lock_guard lock(mutex_);
    keeper.gone = true;
  }

  // Counts an executor that ended before it joined. Returns whether the container is now unusable.
  bool count_failed_start(Keeper& keeper, const std::string& cause) {
    std::unique_lock lock(mutex_);
    if (++keeper.failed_starts != kMostFailedStarts)
      return keeper.failed_starts > kMostFailedStarts;
    const bool others = has_usable_container();
    if (!others) {
      stopping_ = true;
      changed_.notify_all();
    }
    lock.unlock();
    const Error error = Error(ErrorCode::failed, cause).within("cannot start an executor");
    if (others) {
      spec_.log(LogLevel::warn, fmt::format("{}; going on with the others", error.what()));
    } else {
      driver_->give_up(error);
    }
    return true;
  }

  // Returns nothing once the launcher stops, or the container is gone.
  std::optional<End> run_executor(Keeper& keeper) {
    std::unique_lock lock(mutex_);
    if (stopping_) return std::nullopt;
    const ExecutorId id(next_id_++);
    Bootstrap bootstrap = make_bootstrap(spec_, listening_, node_.address(), id, keeper.container);
    bootstrap.stale_folders = keeper.stale_folders;
    cluster_->adapt(bootstrap.conf);
    const Bytes encoded = encode(bootstrap);
    std::unique_ptr<ExecutorHandle> started = cluster_->start(keeper.container);
    if (!started) return std::nullopt;
    ExecutorHandle& handle = *started;
    running_[id] = {std::move(started), &keeper};
    lock.unlock();
    spec_.log(LogLevel::info, fmt::format("executor {} is {}", id.value, handle.describe()));
    driver_->executor_started(id);
    handle.send(encoded);
    const std::string exit = handle.wait();

    lock.lock();
    const Running ended = std::move(running_.extract(id).mapped());
    const bool joined = !ended.address.empty();
    const std::string cause = ended.cause.value_or(exit);
    const bool stopping = stopping_;
    changed_.notify_all();
    lock.unlock();
    if (joined) node_.forget(ended.address);
    // The driver removes its children's folders with its own.
    if (stopping && (!spec_.master.remote() || spec_.conf.flag(kKeepScratch))) return std::nullopt;
    if (!stopping) driver_->executor_lost(id, cause);
    if (joined) keeper.stale_folders.clear();
    for (const std::string& folder : bootstrap.scratch_parents) {
      // The folder may be on this machine, and no later executor may come to remove it.
      remove_while_in_use(folder);
      if (spec_.master.remote()) keeper.stale_folders.push_back(folder);
    }
    if (stopping) return std::nullopt;
    return End{joined, cause};
  }

  LaunchSpec spec_;
  LauncherListener* driver_;
  std::unique_ptr<Cluster> cluster_;
  std::vector<Container> first_containers_;
  Conf listening_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<ExecutorId, Running> running_;
  std::list<Keeper> keepers_;
  std::uint32_t next_id_ = 0;
  bool stopping_ = false;
  std::thread watcher_;
  Node node_;  // Last, since its thread uses the others.
};

}  // namespace

std::unique_ptr<Launcher> make_process_launcher(const LaunchSpec& spec, LauncherListener& driver) {
  return std::make_unique<ProcessLauncher>(spec, driver);
}

}  // namespace faro
