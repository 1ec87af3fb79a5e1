#include "reply_queue.h"

namespace faro::net {

void ReplyQueue::add(const Route& route, Reply reply) {
  Frames frames = encode(std::move(reply));
  const std::lock_guard lock(mutex_);
  replies_.emplace_back(route, std::move(frames));
}

void ReplyQueue::post_failure(const Route& route, std::uint64_t id) {
  const Error error = current_error();
  post(route, {.id = id, .body = Failure{error.code(), error.what()}});
}

void ReplyQueue::post(const Route& route, Reply reply) noexcept {
  try {
    add(route, std::move(reply));
    state_.poller.wake();
  } catch (...) {
    state_.log(LogLevel::error, "there is no memory for a reply");
  }
}

ReplyQueue::Replies ReplyQueue::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(replies_, {});
}

}  // namespace faro::net
