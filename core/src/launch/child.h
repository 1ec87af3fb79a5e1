#pragma once

#include <sys/types.h>

#include <mutex>
#include <string>

#include "faro/base/bytes.h"

namespace faro {

/// The argument that makes a program an executor.
inline constexpr const char* kExecutorFlag = "--faro-executor";

/// Whether this program has passed serve_if_executor, as its children then will.
bool can_be_executor();

/// This program, started again as an executor. Its stdin stays open until `dismiss` or the end of
/// this process, and that end is its order to quit. It is shared between threads.
class Child {
 public:
  Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t id() const { return id_; }
  /// It finds `bootstrap` on its stdin, after the size as LE32. This may wait for it to read.
  void send(ByteView bootstrap) const;
  void dismiss();
  void kill();
  /// Waits for its end, and says how that came. Only one thread calls it, once.
  std::string wait();

 private:
  void signal(int number);

  pid_t id_ = 0;
  int socket_ = -1;
  std::mutex mutex_;
  bool reaped_ = false;  // From then on, the id may be another process's.
};

}  // namespace faro
