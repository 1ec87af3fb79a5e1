#include "embed/task.h"

#include <utility>

namespace faro::guest {

Task::Task(std::shared_ptr<Instance> instance, const faro_memory* hooks)
    : instance_(std::move(instance)),
      account_(std::make_shared<Account>(instance_->budget(hooks))) {
  instance_->begin_task();
}

faro_metrics Task::metrics() const {
  const std::lock_guard lock(mutex_);
  const TaskMetrics& task = published_;
  return {.rows = task.records_written + task.records_read,
          .raw_bytes = task.raw_bytes_written + task.raw_bytes_read,
          .stored_bytes = task.stored_bytes_written + task.stored_bytes_read,
          .memory_bytes = account_->held(),
          .peak_memory_bytes = account_->peak(),
          .spills = task.spills,
          .spilled_bytes = task.spilled_bytes,
          .local_blocks = task.local_blocks,
          .remote_blocks = task.remote_blocks,
          .remote_bytes = task.remote_bytes_read,
          .fetch_wait_nanos = task.fetch_wait_nanos};
}

// It keeps the turn for good, so whoever still finds the task leaves it alone.
void Task::close() noexcept {
  take_turn();
  abandon();
}

void Task::in_turn(const std::function<void()>& step) {
  take_turn();
  const std::exception_ptr failure = use_turn([&] {
    cancel_.check();
    step();
  });
  if (failure) std::rethrow_exception(failure);
}

bool Task::try_turn(const std::function<void()>& step) noexcept {
  if (busy_.exchange(true)) return false;
  use_turn(step);
  return true;
}

void Task::take_turn() noexcept {
  while (busy_.exchange(true)) busy_.wait(true);
}

std::exception_ptr Task::use_turn(const std::function<void()>& step) noexcept {
  try {
    if (!failure_) step();
  } catch (...) {
    failure_ = std::current_exception();
    abandon();
  }
  {
    const std::lock_guard lock(mutex_);
    published_ = metrics_;
  }
  std::exception_ptr failure = failure_;
  busy_ = false;
  busy_.notify_all();
  return failure;
}

}  // namespace faro::guest
