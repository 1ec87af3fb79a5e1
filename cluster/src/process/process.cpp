#include "process/process.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "faro/base/buffer.h"
#include "faro/base/error.h"

namespace faro {

SocketPair::SocketPair() {
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends_.data()) != 0)
    throw_errno("create", "a socket");
}

SocketPair::~SocketPair() {
  close(ours());
  close_theirs();
}

void SocketPair::close_theirs() {
  if (theirs() >= 0) close(std::exchange(ends_[1], -1));
}

void SocketPair::write(ByteView bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(ours(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) return;
    bytes = bytes.subspan(static_cast<std::size_t>(sent));
  }
}

void SocketPair::end_writing() const { shutdown(ours(), SHUT_WR); }

ChildProcess::~ChildProcess() {
  signal(SIGKILL);
  if (!reaped_) TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
}

void ChildProcess::signal(int number) {
  const std::lock_guard lock(mutex_);
  if (!reaped_) kill(id_, number);
}

bool ChildProcess::has_ended() const {
  siginfo_t end{};
  return waitid(P_PID, static_cast<id_t>(id_), &end, WEXITED | WNOWAIT | WNOHANG) != 0 ||
         end.si_pid != 0;
}

ChildProcess::End ChildProcess::wait() {
  siginfo_t end{};
  TEMP_FAILURE_RETRY(waitid(P_PID, static_cast<id_t>(id_), &end, WEXITED | WNOWAIT));
  const std::lock_guard lock(mutex_);
  waitpid(id_, nullptr, WNOHANG);
  reaped_ = true;
  if (end.si_code == CLD_KILLED || end.si_code == CLD_DUMPED) {
    const char* name = sigdescr_np(end.si_status);
    return {false, fmt::format("ended by signal {} ({})", end.si_status,
                               name != nullptr ? name : "unnamed")};
  }
  return {end.si_status == 0, fmt::format("exited with status {}", end.si_status)};
}

Bytes with_size(ByteView message) {
  Buffer framed;
  framed.append_le(static_cast<std::uint32_t>(message.size()));
  framed.append(message);
  return to_bytes(framed.view());
}

}  // namespace faro
