#include <fmt/core.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <utility>

#include "faro/cluster/executor_start.h"
#include "managers/cluster.h"
#include "process/process.h"

namespace faro {
namespace {

pid_t spawn_self(int input) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  // A terminal's Ctrl-C is for the driver, so the child never sees one.
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGINT);
  sigaddset(&blocked, SIGHUP);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const std::array<char*, 3> argv{program_invocation_name, const_cast<char*>(kExecutorFlag),
                                  nullptr};
  pid_t id = 0;
  // The link leads to this very binary, even if the file has been replaced.
  const int error = posix_spawn(&id, "/proc/self/exe", &files, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  errno = error;
  if (error != 0) throw_errno("start", "an executor");
  return id;
}

/// This program, started again as an executor.
class ChildExecutor final : public ExecutorHandle {
 public:
  ChildExecutor() : process_(spawn_self(input_.theirs())) { input_.close_theirs(); }

  std::string describe() const override { return fmt::format("process {}", process_.id()); }
  void send(ByteView bootstrap) override {
    input_.write(with_size(bootstrap));
    sent_ = true;
  }
  void dismiss() override {
    if (!sent_) return kill();  // It would complain that no driver started it.
    input_.end_writing();
    process_.signal(SIGCONT);  // One that was stopped would not see the order.
  }
  void kill() override { process_.signal(SIGKILL); }
  std::string wait() override { return "its process " + process_.wait().how; }

 private:
  SocketPair input_;
  ChildProcess process_;
  std::atomic<bool> sent_ = false;
};

class LocalCluster final : public Cluster {
 public:
  explicit LocalCluster(const Master& master)
      : containers_(master.executors, {.cores = master.cores, .memory = master.memory.value()}) {}

  std::vector<Container> take_containers() override { return std::exchange(containers_, {}); }
  std::unique_ptr<ExecutorHandle> start(const Container&) override {
    return std::make_unique<ChildExecutor>();
  }

 private:
  std::vector<Container> containers_;
};

}  // namespace

std::unique_ptr<Cluster> open_local_cluster(const LaunchSpec& spec) {
  return std::make_unique<LocalCluster>(spec.master);
}

}  // namespace faro
