#include "launch/child.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "faro/base/buffer.h"
#include "faro/base/error.h"

namespace faro {
namespace {

int spawn_self(pid_t& id, int input) {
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
  // The link leads to this very binary, even if the file has been replaced.
  const int error = posix_spawn(&id, "/proc/self/exe", &files, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

Child::Child() {
  // Unlike a pipe, a socket can be written without the risk of SIGPIPE.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_errno("start", "an executor");
  socket_ = ends[0];
  const int error = spawn_self(id_, ends[1]);
  close(ends[1]);
  if (error != 0) {
    close(socket_);
    errno = error;
    throw_errno("start", "an executor");
  }
}

void Child::send(ByteView bootstrap) const {
  Buffer message;
  message.append_le(static_cast<std::uint32_t>(bootstrap.size()));
  message.append(bootstrap);
  for (ByteView rest = message.view(); !rest.empty();) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) break;  // It has died, which `wait` will tell.
    rest = rest.subspan(static_cast<std::size_t>(sent));
  }
}

Child::~Child() {
  kill();
  if (!reaped_) TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
  close(socket_);
}

void Child::dismiss() {
  shutdown(socket_, SHUT_WR);
  signal(SIGCONT);  // One that was stopped would not see the order.
}

void Child::kill() { signal(SIGKILL); }

void Child::signal(int number) {
  const std::lock_guard lock(mutex_);
  if (!reaped_) ::kill(id_, number);
}

std::string Child::wait() {
  siginfo_t end{};
  TEMP_FAILURE_RETRY(waitid(P_PID, static_cast<id_t>(id_), &end, WEXITED | WNOWAIT));
  const std::lock_guard lock(mutex_);
  waitpid(id_, nullptr, WNOHANG);
  reaped_ = true;
  if (end.si_code == CLD_KILLED || end.si_code == CLD_DUMPED) {
    const char* name = sigdescr_np(end.si_status);
    return fmt::format("its process ended by signal {} ({})", end.si_status,
                       name != nullptr ? name : "unnamed");
  }
  return fmt::format("its process exited with status {}", end.si_status);
}

}  // namespace faro
