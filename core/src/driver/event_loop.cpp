#include "driver/event_loop.h"

#include <utility>

namespace faro {

void EventLoop::post(std::function<void()> event) {
  std::unique_lock lock(mutex_);
  if (stopped_) return;
  events_.push_back(std::move(event));
  if (std::exchange(running_, true)) return;
  while (!events_.empty()) {
    std::function<void()> next = std::move(events_.front());
    events_.pop_front();
    lock.unlock();
    next();
    next = nullptr;  // Outside the lock, since its captures' destructors may post.
    lock.lock();
  }
  running_ = false;
  idle_.notify_all();
}

void EventLoop::stop() {
  std::unique_lock lock(mutex_);
  stopped_ = true;
  idle_.wait(lock, [&] { return !running_; });
}

}  // namespace faro
