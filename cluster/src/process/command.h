#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "process/process.h"

namespace faro {

/// A cluster manager's program, run without a shell and in a session of its own, so that it gets no
/// signals for the driver's terminal or group. Its stdin closes when this process ends. It is
/// shared between threads, and killed on destruction.
class Command {
 public:
  using OnLine = std::function<void(std::string_view)>;

  /// The functions may be empty. They run on the command's own thread, `on_end` last.
  struct Spec {
    std::vector<std::string> words;  ///< The first is looked up in PATH.
    OnLine on_output;
    OnLine on_error;
    std::function<void(const ChildProcess::End&)> on_end;
    int orphan_signal = 0;  ///< What it gets when this process dies.
  };

  explicit Command(Spec spec);
  ~Command();

  void write(ByteView bytes);
  void end_input() { input_.end_writing(); }
  void signal(int number) { process_->signal(number); }
  /// Whether it has ended, and its functions have run.
  bool wait_for(std::chrono::milliseconds time);

 private:
  void run(const std::function<void(std::exception_ptr)>& started);

  Spec spec_;
  SocketPair input_;
  std::optional<ChildProcess> process_;
  std::mutex writing_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool started_ = false;
  bool ended_ = false;
  std::thread thread_;
};

}  // namespace faro
