#pragma once

#include <atomic>
#include <exception>
#include <functional>

namespace faro {

/// The lock of a writer or reader. Calls take turns, and after one has failed, all later ones throw
/// its error. It is not a mutex, because the memory budget is called during a turn, and may ask for
/// a spill on the same thread.
class Turns {
 public:
  /// Both run inside the turn, and must not throw: `on_failure` after a step has thrown, and
  /// `on_end` after every step.
  explicit Turns(
      std::function<void()> on_failure, std::function<void()> on_end = [] {})
      : on_failure_(std::move(on_failure)), on_end_(std::move(on_end)) {}

  /// Waits for the turn, and runs the step.
  void run(const std::function<void()>& step) {
    take();
    if (const std::exception_ptr failure = use(step)) std::rethrow_exception(failure);
  }
  /// Returns false at once if another call has the turn. An error is kept for the next `run`.
  bool try_run(const std::function<void()>& step) noexcept {
    if (busy_.exchange(true)) return false;
    use(step);
    return true;
  }
  /// Waits for the turn and keeps it. A caller outside this class can never give it back.
  void take() noexcept {
    while (busy_.exchange(true)) busy_.wait(true);
  }

 private:
  std::exception_ptr use(const std::function<void()>& step) noexcept {
    try {
      if (!failure_) step();
    } catch (...) {
      failure_ = std::current_exception();
      on_failure_();
    }
    on_end_();
    std::exception_ptr failure = failure_;
    busy_ = false;
    busy_.notify_all();
    return failure;
  }

  std::function<void()> on_failure_;
  std::function<void()> on_end_;
  std::atomic<bool> busy_ = false;
  std::exception_ptr failure_;
};

}  // namespace faro
