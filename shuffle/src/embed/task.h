#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>

#include "embed/account.h"
#include "embed/instance.h"
#include "faro/shuffle/task_scope.h"

namespace faro::guest {

/// What a writer and a reader have in common: calls that take turns, an error that stays,
/// cancellation, memory and metrics.
class Task {
 public:
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  const Instance& instance() const { return *instance_; }
  /// None of these three waits for a turn.
  void cancel() noexcept { cancel_.cancel(); }
  std::size_t held() const { return account_->held(); }
  faro_metrics metrics() const;
  /// Gives up memory and files. No hook runs for this task afterwards, but to release what was
  /// read.
  void close() noexcept;

 protected:
  Task(std::shared_ptr<Instance> instance, const faro_memory* hooks);

  /// Waits for the turn and runs `step`, or throws the error of an earlier one.
  void in_turn(const std::function<void()>& step);
  /// Returns false if another call has the turn. An error is kept for the next `in_turn`.
  bool try_turn(const std::function<void()>& step) noexcept;
  /// Frees all that the task holds, in its turn.
  virtual void abandon() noexcept = 0;

  ShuffleManager& manager() const { return instance_->manager(); }
  const std::shared_ptr<Account>& account() const { return account_; }
  TaskScope scope() { return {*account_, instance_->scratch(), cancel_, metrics_}; }

 private:
  void take_turn() noexcept;
  std::exception_ptr use_turn(const std::function<void()>& step) noexcept;

  std::shared_ptr<Instance> instance_;
  std::shared_ptr<Account> account_;
  CancelFlag cancel_;
  // Not a mutex: a hook runs during a turn, and may try for one on the same thread.
  std::atomic<bool> busy_ = false;
  std::exception_ptr failure_;
  TaskMetrics metrics_;
  mutable std::mutex mutex_;
  TaskMetrics published_;
};

}  // namespace faro::guest
