#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <unordered_map>

#include "inbox.h"
#include "keys.h"
#include "node_state.h"
#include "wire.h"

namespace faro::net {

/// One connection to a peer. Once it has carried a request it never reconnects, so nothing is lost
/// or repeated unnoticed: after an error its owner replaces it.
/// It belongs to the node's thread.
class Link {
 public:
  Link(NodeState& state, const Endpoint& peer, std::uint64_t number);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  /// Queues a request, whose replies go to `inbox` until it is answered or closed.
  void send(Request request, const std::shared_ptr<Inbox>& inbox);
  /// Moves messages both ways. Throws if the connection is of no more use.
  void exchange();
  /// Throws if the connection has failed, and returns true if another `dial` may still make it.
  /// Call it when the monitor's descriptor is readable.
  bool read_monitor();
  /// Connects anew, with other descriptors. The queued requests stay.
  void dial();
  /// Gives the error to every waiting inbox, and drops the unsent requests.
  void fail(const LinkError& error);

  int socket_fd() const { return fds_[0]; }
  int monitor_fd() const { return fds_[1]; }
  bool established() const { return established_; }
  bool flushed() const { return unsent_.empty(); }
  bool carried_posts() const { return carried_posts_; }
  Millis silence() const { return since(heard_); }

 private:
  void receive(Reply reply);
  void check_welcome(const Reply& reply);
  void hang_up() noexcept;
  LinkError explain(std::uint16_t event) const;

  NodeState& state_;
  Keys keys_;
  Endpoint peer_;
  bool ipv6_;
  std::uint64_t number_;
  std::string challenge_;
  zmq::socket_t monitor_;
  zmq::socket_t socket_;
  std::array<int, 2> fds_{};
  int dials_ = 0;
  int broken_handshakes_ = 0;
  int hang_ups_ = 0;  // Those of them that the peer closed in good order.
  Clock::time_point heard_ = Clock::now();
  bool established_ = false;  // Until the peer has proved the secret, it gets no request.
  bool carried_posts_ = false;
  std::deque<Frames> unsent_;
  std::unordered_map<std::uint64_t, std::shared_ptr<Inbox>> waiting_;
};

}  // namespace faro::net
