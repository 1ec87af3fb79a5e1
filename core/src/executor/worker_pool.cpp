#include "executor/worker_pool.h"

#include <cerrno>
#include <utility>

#include "faro/base/error.h"

namespace faro {

WorkerPool::WorkerPool(std::size_t threads, std::size_t stack_size) {
  threads_.reserve(threads);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  int error = 0;
  while (error == 0 && threads_.size() < threads) {
    pthread_t thread{};
    error = pthread_create(
        &thread, &attributes,
        [](void* pool) -> void* {
          static_cast<WorkerPool*>(pool)->work();
          return nullptr;
        },
        this);
    if (error == 0) threads_.push_back(thread);
  }
  pthread_attr_destroy(&attributes);
  if (error == 0) return;
  join();
  errno = error;
  throw_errno("start", "a thread");
}

void WorkerPool::post(std::function<void()> work) {
  {
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(work));
  }
  posted_.notify_one();
}

void WorkerPool::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [&] { return closing_ || !queue_.empty(); });
    if (queue_.empty()) return;
    const std::function<void()> next = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    next();
  }
}

void WorkerPool::join() noexcept {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  posted_.notify_all();
  for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
}

}  // namespace faro
