#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#pragma GCC visibility push(default)

namespace faro {

/// Threads that take work in the order in which it is posted. The work must not throw.
class WorkerPool {
 public:
  /// The threads share out `cached_bytes` for their PageCaches.
  WorkerPool(std::size_t threads, std::size_t stack_size, std::size_t cached_bytes = 0);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  /// Waits for all work that was posted.
  ~WorkerPool() { join(); }

  void post(std::function<void()> work);
  /// For a pool of one thread: waits for the work that was posted before.
  void drain();

 private:
  void work();
  void join() noexcept;

  std::size_t cache_limit_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> queue_;
  bool closing_ = false;
  std::vector<std::thread::native_handle_type>
      threads_;  // std::thread cannot be given a stack size.
};

}  // namespace faro

#pragma GCC visibility pop
