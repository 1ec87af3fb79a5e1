#pragma once

#include <sys/types.h>

#include <functional>

#pragma GCC visibility push(default)

/// What happens when the process ends without unwinding: by std::exit, or by SIGINT, SIGTERM,
/// SIGHUP or SIGPIPE. A signal still ends it as it would have. None of this holds in a forked
/// child.
namespace faro {

/// Work that must be done before such an end. While one lives, a file above `ulimit -f` is an
/// error, as a full disk is, and no signal.
class Cleanup {
 public:
  /// `work` runs at most once, on any thread, while the other threads go on.
  explicit Cleanup(std::function<void()> work);
  Cleanup(const Cleanup&) = delete;
  Cleanup& operator=(const Cleanup&) = delete;
  /// May not return once the process is ending.
  ~Cleanup();

 private:
  std::function<void()> work_;
  pid_t process_;
};

/// While it lives, a signal first gives the program a few seconds to come to the destructor, which
/// a second signal cuts short. There is one at a time.
class Interrupts {
 public:
  /// `ask` runs at the signal, on another thread.
  explicit Interrupts(std::function<void()> ask);
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  /// Does not return if there was a signal.
  ~Interrupts();

  /// Whether a signal has come, for a wait that `ask` cannot reach.
  static bool signalled();

 private:
  Cleanup watching_{[] {}};
};

/// For a thread that has nothing left to do while another ends the process.
[[noreturn]] void await_end_of_process();

}  // namespace faro

#pragma GCC visibility pop
