#include "block_port.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

namespace faro::net {
namespace {

// As long as ZeroMQ waits for a stranger.
constexpr Millis kHandshakeLimit{30'000};

}  // namespace

BlockPort::Reader::Reader(BlockPort& port, Descriptor socket, int fd)
    : route(fmt::format("{} {}", fd, ++port.admitted_)),
      pipe(*port.tls_, std::move(socket), port.state_.poller, fd) {}

BlockPort::BlockPort(NodeState& state, const Keys& keys, BlockSource& blocks)
    : state_(state),
      tls_(keys.tls_context(tls::Context::Side::server)),
      listener_(listen_on(state.config.bind_address)),
      replies_(state),
      blocks_(&blocks, replies_) {
  state_.poller.watch(listener_.socket.get());
}

void BlockPort::run(std::span<const int> readable) {
  if (std::ranges::count(readable, listener_.socket.get()) > 0) admit();
  due_.assign(readable.begin(), readable.end());
  for (auto& [route, frames] : replies_.take()) {
    const auto reader = readers_.find(std::stoi(route));
    if (reader == readers_.end() || reader->second.route != route) continue;
    reader->second.pipe.send(std::move(frames));
    due_.push_back(reader->first);
  }
  std::ranges::sort(due_);
  due_.erase(std::unique(due_.begin(), due_.end()), due_.end());
  for (const int fd : due_) exchange(fd);
}

void BlockPort::admit() {
  try {
    if (Descriptor socket = accept_from(listener_)) {
      const int fd = socket.get();
      readers_.try_emplace(fd, *this, std::move(socket), fd);
    }
  } catch (...) {
    // The listener stays readable, so it is left alone until the next sweep.
    state_.poller.unwatch(listener_.socket.get());
    accepting_ = false;
  }
}

void BlockPort::exchange(int fd) {
  const auto found = readers_.find(fd);
  if (found == readers_.end()) return;
  Reader& reader = found->second;
  try {
    reader.pipe.shake_hands();
    reader.pipe.exchange(
        [&](Frames frames) { serve(reader.route, decode_request(std::move(frames))); });
  } catch (...) {
    drop(found);
    state_.log(LogLevel::debug, current_error().within("closed a reader's connection").what());
  }
}

void BlockPort::serve(const Route& route, Request request) {
  auto* pull = std::get_if<Pull>(&request.body);
  if (pull == nullptr) {
    if (!std::holds_alternative<Close>(request.body))
      throw Error(ErrorCode::bad_data, "this port takes only pulls");
    blocks_.close(route, request.id);
    return;
  }
  try {
    blocks_.pull(route, request.id, std::move(*pull));
  } catch (...) {
    replies_.post_failure(route, request.id);
  }
}

BlockPort::Readers::iterator BlockPort::drop(Readers::iterator reader) {
  blocks_.close_all(reader->second.route);
  return readers_.erase(reader);
}

void BlockPort::sweep() {
  blocks_.sweep(state_.options.idle_reader);
  for (auto next = readers_.begin(); next != readers_.end();) {
    TlsPipe& pipe = next->second.pipe;
    pipe.shrink();
    next = pipe.established() || pipe.silence() < kHandshakeLimit ? std::next(next) : drop(next);
  }
  if (accepting_) return;
  state_.poller.watch(listener_.socket.get());
  accepting_ = true;
}

}  // namespace faro::net
