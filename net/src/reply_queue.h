#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "node_state.h"
#include "wire.h"

namespace faro::net {

/// Names a connection that a peer has made.
using Route = std::string;

/// Takes encoded replies to the node's thread, which sends them.
class ReplyQueue {
 public:
  using Replies = std::vector<std::pair<Route, Frames>>;

  explicit ReplyQueue(NodeState& state) : state_(state) {}

  /// For the node's thread, which takes the replies before it sleeps.
  void add(const Route& route, Reply reply);
  /// Also wakes that thread. Any thread may call it.
  void post(const Route& route, Reply reply) noexcept;
  /// Answers a request with the exception that is being handled.
  void post_failure(const Route& route, std::uint64_t id);
  Replies take();

 private:
  NodeState& state_;
  std::mutex mutex_;
  Replies replies_;
};

}  // namespace faro::net
