#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "faro/base/bytes.h"

namespace faro {

/// What a cluster manager has passed on from one executor: its key, and its end. It is shared
/// between threads.
class RemoteExecutor {
 public:
  /// Takes a line of its stdout, and returns whether that was its key.
  bool heard(std::string_view line);
  /// `cause` is empty if it quit in good order.
  void ended(std::string cause);
  /// Waits a second more for the manager to report the true cause, and then counts it as ended.
  void presume_dead();

  /// Waits for the executor's key, and returns what to write to its stdin: nothing if it has ended.
  Bytes sealed(ByteView bootstrap);
  std::string wait();

 private:
  void wait_until(std::unique_lock<std::mutex>& lock, const std::optional<std::string>& known);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<std::string> key_;
  std::optional<std::string> cause_;
  std::optional<std::chrono::steady_clock::time_point> presumed_dead_;
};

}  // namespace faro
