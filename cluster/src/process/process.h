#pragma once

#include <sys/types.h>

#include <array>
#include <mutex>
#include <string>

#include "faro/base/bytes.h"

namespace faro {

/// The two ends of a connection, each open until it is closed or this is destroyed. Unlike a pipe,
/// it can be written without the risk of SIGPIPE.
class SocketPair {
 public:
  SocketPair();
  SocketPair(const SocketPair&) = delete;
  SocketPair& operator=(const SocketPair&) = delete;
  ~SocketPair();

  int ours() const { return ends_[0]; }
  int theirs() const { return ends_[1]; }
  void close_theirs();

  /// Drops the bytes if the other side has died. Waiting for that process reports its death.
  void write(ByteView bytes) const;
  void end_writing() const;

 private:
  std::array<int, 2> ends_{};
};

/// A child process, which is killed on destruction. It is shared between threads.
class ChildProcess {
 public:
  explicit ChildProcess(pid_t id) : id_(id) {}
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  struct End {
    bool success;
    std::string how;  ///< Such as "exited with status 1".
  };

  pid_t id() const { return id_; }
  void signal(int number);
  bool has_ended() const;
  /// Only one thread calls it, once.
  End wait();

 private:
  pid_t id_;
  std::mutex mutex_;
  bool reaped_ = false;  // From then on, the id may be another process's.
};

/// The message after its size, as an executor reads it.
Bytes with_size(ByteView message);

}  // namespace faro
