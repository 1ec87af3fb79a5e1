#include "faro/base/detail/worker_pool.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <future>
#include <utility>

#include "faro/base/bytes.h"
#include "faro/base/detail/pages.h"
#include "faro/base/error.h"

namespace faro {
namespace {

// Under ASan, pages that are used again would hide a dangling view.
#if defined(__SANITIZE_ADDRESS__)
constexpr std::size_t kLargestCache = 0;
#else
constexpr std::size_t kLargestCache = 32 * kMiB;
#endif

// Under `ulimit -v`, stacks and the heaps that glibc maps for threads leave half of it to data.
std::size_t most_threads(std::size_t stack_size) {
  constexpr std::size_t kHeapOfThread = 64 * kMiB;
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  return std::max<std::size_t>(address_space.rlim_cur / 2 / (stack_size + kHeapOfThread), 1);
}

}  // namespace

WorkerPool::WorkerPool(std::size_t threads, std::size_t stack_size, std::size_t cached_bytes)
    : cache_limit_(std::min(kLargestCache, cached_bytes / threads)) {
  threads = std::min(threads, most_threads(stack_size));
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

void WorkerPool::drain() {
  const auto done = std::make_shared<std::promise<void>>();
  const std::future<void> future = done->get_future();
  post([done] { done->set_value(); });
  future.wait();
}

void WorkerPool::work() {
  PageCache cache(cache_limit_);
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
