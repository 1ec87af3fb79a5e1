#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace faro {

/// Runs events one at a time, in the order in which they are posted. It has no thread: whoever
/// posts to an idle loop runs it, so a worker that ends a task finds its next one without a sleep.
class EventLoop {
 public:
  /// From any thread, and from an event. The event must not throw or wait.
  void post(std::function<void()> event);
  /// Waits for the events that were posted, and drops all later ones. Not from an event.
  void stop();

 private:
  std::mutex mutex_;
  std::condition_variable idle_;
  std::deque<std::function<void()>> events_;
  bool running_ = false;
  bool stopped_ = false;
};

}  // namespace faro
