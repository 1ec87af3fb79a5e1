#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>

#include "block_port.h"
#include "block_server.h"
#include "faro/net/node.h"
#include "keys.h"
#include "node_state.h"
#include "wire.h"

namespace faro::net {

/// The side of a node that listens: it admits peers, and answers them. It belongs to the node's
/// thread.
class Server {
 public:
  Server(NodeState& state, Node::Handler handler, BlockSource* blocks);

  const Address& address() const { return address_; }
  void run(std::span<const int> readable);
  void sweep();
  /// Whether replies wait for room in a queue. The node then polls, because a ROUTER has no
  /// reliable signal for that.
  bool congested() const { return !unsent_.empty(); }

 private:
  void listen();
  void judge_peers();
  void serve(Frames frames);
  void dispatch(const Route& route, Request request);
  bool overtaken(const Request& request);
  Bytes handle(Frames message) const;
  bool flush();
  bool flush(const Route& route, std::deque<Frames>& messages);

  NodeState& state_;
  Node::Handler handler_;
  Endpoint endpoint_;
  Keys keys_;
  Address address_;
  zmq::socket_t zap_;
  zmq::socket_t router_;
  int zap_fd_;
  int router_fd_;
  bool unread_ = true;  // Whether requests may wait although the descriptor is quiet.
  bool refused_before_ = false;
  std::unordered_map<std::uint64_t, std::uint64_t> newest_connection_;  // By sender.
  std::map<Route, std::deque<Frames>> unsent_;
  std::optional<BlockPort> block_port_;
  ReplyQueue replies_;
  BlockServer blocks_;
};

}  // namespace faro::net
