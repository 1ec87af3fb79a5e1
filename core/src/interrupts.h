#pragma once

#include <array>
#include <csignal>
#include <functional>
#include <thread>

namespace faro {

/// While it lives, SIGINT, SIGTERM and SIGHUP give the program time to clean up, and then end the
/// process as they would have. A file above `ulimit -f` is an error, as a full disk is, and no
/// signal. There is one at a time.
class Interrupts {
 public:
  /// Both run on another thread: `ask` at the signal, and `force` if the program has not come to
  /// the destructor a few seconds later, or at a second signal.
  Interrupts(std::function<void()> ask, std::function<void()> force);
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  /// Does not return if there was a signal.
  ~Interrupts();

  /// Whether a signal has come, for a wait that `ask` cannot reach.
  static bool signalled();

 private:
  void watch(const std::function<void()>& ask, const std::function<void()>& force) const;

  std::array<int, 2> pipe_{};
  std::array<struct sigaction, 3> previous_{};
  struct sigaction previous_file_size_{};
  std::thread watcher_;
};

}  // namespace faro
