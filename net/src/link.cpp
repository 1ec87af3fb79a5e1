#include "link.h"

#include "faro/net/detail/sealing.h"

#include <fmt/core.h>

#include <utility>

namespace faro::net {
namespace {

using enum LinkError::Kind;

constexpr std::size_t kChallengeSize = 32;
// With reconnection turned off, ZeroMQ would not report each failure to connect.
constexpr int kNeverReconnectMs = 24 * 3600 * 1000;
constexpr int kFailureEvents =
    ZMQ_EVENT_CONNECT_RETRIED | ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL |
    ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH;

}  // namespace

Link::Link(Site& site, const Endpoint& peer, std::uint64_t number)
    : site_(site),
      keys_(site.secret, peer),
      encrypted_(peer.encrypted),
      number_(number),
      challenge_(random_bytes(kChallengeSize)),
      monitor_(site.context, zmq::socket_type::pair),
      socket_(tcp_socket(site.context, zmq::socket_type::dealer, site.options.high_water_mark)) {
  keys_.secure_client(socket_);
  socket_.set(zmq::sockopt::ipv6, peer.ipv6());
  socket_.set(zmq::sockopt::reconnect_ivl, kNeverReconnectMs);
  socket_.set(zmq::sockopt::handshake_ivl, 0);  // The owner keeps the deadline.
  const std::string channel = fmt::format("inproc://monitor.{}", number);
  if (zmq_socket_monitor(socket_.handle(), channel.c_str(), kFailureEvents) != 0) {
    throw zmq::error_t();
  }
  monitor_.connect(channel);
  fds_ = {socket_.get(zmq::sockopt::fd), monitor_.get(zmq::sockopt::fd)};
  // Only a socket that has been found empty signals its next message.
  try_receive(monitor_);
  socket_.connect(peer.tcp());
  Frames hello = encode(Request{.body = Greeting{.token = challenge_}});
  try_send(socket_, hello);
}

Link::~Link() {
  // ZeroMQ's I/O thread would block on an event for a monitor that has gone.
  zmq_socket_monitor(socket_.handle(), nullptr, 0);
  const int linger = established_ ? static_cast<int>(kFarewell.count()) : 0;
  zmq_setsockopt(socket_.handle(), ZMQ_LINGER, &linger, sizeof linger);
}

void Link::send(Request request, const std::shared_ptr<Inbox>& inbox) {
  if (inbox) waiting_.try_emplace(request.id, inbox);
  if (std::holds_alternative<Close>(request.body) && waiting_.erase(request.id) == 0) return;
  carried_posts_ |= std::holds_alternative<Post>(request.body);
  request.sender = site_.id.value;
  request.connection = number_;
  unsent_.push_back(encode(std::move(request)));
}

void Link::exchange() {
  while (true) {
    while (established_ && !unsent_.empty() && try_send(socket_, unsent_.front())) {
      unsent_.pop_front();
    }
    const int events = socket_.get(zmq::sockopt::events);
    if ((events & ZMQ_POLLIN) != 0) {
      receive(decode_reply(try_receive(socket_)));
    } else if (!established_ || unsent_.empty() || (events & ZMQ_POLLOUT) == 0) {
      return;
    }
  }
}

void Link::receive(Reply reply) {
  heard_ = Clock::now();
  if (!established_) {
    check_welcome(reply);
    established_ = true;
    return;
  }
  const auto found = waiting_.find(reply.id);
  if (found == waiting_.end()) return;
  const bool final =
      std::holds_alternative<Answer>(reply.body) || std::holds_alternative<Failure>(reply.body);
  found->second->put({std::move(reply)});
  if (final) waiting_.erase(found);
}

void Link::check_welcome(const Reply& reply) {
  const auto* welcome = std::get_if<Greeting>(&reply.body);
  if (welcome != nullptr && welcome->version != kProtocolVersion) {
    throw LinkError(lasting, fmt::format("it speaks version {} of the protocol, not {}; run the "
                                         "same release of faro everywhere",
                                         welcome->version, kProtocolVersion));
  }
  if (welcome == nullptr || !keys_.proves(welcome->token, challenge_)) {
    throw LinkError(lasting, "what listens there did not prove the application's secret");
  }
}

void Link::read_monitor() {
  const Frames event = try_receive(monitor_);
  if (event.empty()) return;
  exchange();  // Replies that came before the end still count.
  throw explain(load_le<std::uint16_t>(event.front().data()));
}

LinkError Link::explain(std::uint16_t event) const {
  if (event == ZMQ_EVENT_CONNECT_RETRIED) return {passing, "it accepts no connection"};
  if (event == ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL && !established_) {
    return {lasting, "what listens there does not speak this protocol"};
  }
  // A CURVE server with other keys cannot even say no, so it hangs up.
  if (event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH ||
      (event == ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL && encrypted_)) {
    return {lasting,
            "it refused this process: the two have different secrets (spark.authenticate.secret), "
            "or the peer has ended"};
  }
  return {passing, "the connection broke"};
}

void Link::fail(const LinkError& error) {
  established_ = false;
  unsent_.clear();
  for (const auto& [id, inbox] : std::exchange(waiting_, {})) inbox->put({{.id = id}, error});
}

}  // namespace faro::net
