#include "server.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <utility>

namespace faro::net {
namespace {

// The most requests that are read in one turn, so that a flood of them cannot starve the client.
constexpr int kRequestsPerTurn = 64;
constexpr std::size_t kZapRequestIdFrame = 1;
constexpr std::size_t kZapAddressFrame = 3;

Endpoint own_endpoint(const NodeState& state) {
  const Config& config = state.config;
  const bool local = is_loopback(config.bind_address) && is_loopback(config.host);
  return {.host = config.host, .node = state.id, .encrypted = config.must_encrypt || !local};
}

bool has_input(const zmq::socket_t& socket) {
  return (socket.get(zmq::sockopt::events) & ZMQ_POLLIN) != 0;
}

}  // namespace

Server::Server(NodeState& state, Node::Handler handler, BlockSource* blocks)
    : state_(state),
      handler_(std::move(handler)),
      endpoint_(own_endpoint(state)),
      keys_(state.secret, endpoint_),
      zap_(state.context, zmq::socket_type::rep),
      router_(tcp_socket(state.context, zmq::socket_type::router, state.options.high_water_mark)),
      zap_fd_(zap_.get(zmq::sockopt::fd)),
      router_fd_(router_.get(zmq::sockopt::fd)),
      replies_(state),
      blocks_(blocks, replies_) {
  // The ZAP socket is bound first and closed last, because without it CURVE admits any client.
  zap_.bind("inproc://zeromq.zap.01");
  state_.poller.watch(zap_fd_);
  state_.poller.watch(router_fd_);
  listen();
  if (endpoint_.encrypted && blocks != nullptr) block_port_.emplace(state_, keys_, *blocks);
}

void Server::listen() {
  const Endpoint local{.host = state_.config.bind_address};
  keys_.secure_server(router_);
  router_.set(zmq::sockopt::router_mandatory, true);  // Or a full queue would drop replies.
  router_.set(zmq::sockopt::linger, static_cast<int>(kLinger.count()));
  router_.set(zmq::sockopt::backlog, SOMAXCONN);
  router_.set(zmq::sockopt::ipv6, local.ipv6());
  try {
    router_.bind(local.tcp());
  } catch (const zmq::error_t& error) {
    throw Error(ErrorCode::io,
                fmt::format("cannot listen on {} (spark.faro.network.bindAddress): {}", local.host,
                            error.what()));
  }
  const std::string bound = router_.get(zmq::sockopt::last_endpoint);
  endpoint_.port = static_cast<std::uint16_t>(std::stoi(bound.substr(bound.rfind(':') + 1)));
  address_ = endpoint_.address();
}

void Server::run(std::span<const int> readable) {
  if (std::ranges::count(readable, zap_fd_) > 0) judge_peers();
  if (block_port_) block_port_->run(readable);
  const bool sent = flush();
  if (!sent && !unread_ && std::ranges::count(readable, router_fd_) == 0) return;
  unread_ = true;
  for (int i = 0; i < kRequestsPerTurn; ++i) {
    if (!has_input(router_)) {
      // That check may have consumed the signal that a full queue has room again.
      unread_ = congested() && flush() && has_input(router_);
      break;
    }
    serve(try_receive(router_));
    flush();
  }
  if (unread_) state_.poller.wake();
}

void Server::sweep() {
  blocks_.sweep(state_.options.idle_reader);
  if (block_port_) block_port_->sweep();
}

void Server::judge_peers() {
  for (Frames request = try_receive(zap_); !request.empty(); request = try_receive(zap_)) {
    const bool admitted = keys_.admits(request);
    const std::string_view status = admitted ? "200" : "400";
    Frames verdict(6);  // The last three are a text, a user id and metadata.
    verdict[0].copy(request[0]);
    verdict[1].copy(request.at(kZapRequestIdFrame));
    verdict[2].rebuild(status.data(), status.size());
    try_send(zap_, verdict);
    if (admitted) continue;
    // Warnings are limited, so that unauthenticated peers cannot fill the log.
    state_.log(std::exchange(refused_before_, true) ? LogLevel::debug : LogLevel::warn,
               fmt::format("refused a connection from {}, which did not prove the secret",
                           request.at(kZapAddressFrame).to_string_view()));
  }
}

void Server::serve(Frames frames) {
  const Route route = frames.at(0).to_string();
  frames.erase(frames.begin());
  std::uint64_t id = 0;  // Stays 0 if nobody waits for a reply.
  try {
    Request request = decode_request(std::move(frames));
    id = request.id;
    dispatch(route, std::move(request));
  } catch (...) {
    if (id != 0) {
      replies_.post_failure(route, id);
    } else {
      state_.log(LogLevel::warn, current_error().within("dropped a peer's message").what());
    }
  }
}

void Server::dispatch(const Route& route, Request request) {
  if (auto* pull = std::get_if<Pull>(&request.body)) {
    blocks_.pull(route, request.id, std::move(*pull));
  } else if (std::holds_alternative<Close>(request.body)) {
    blocks_.close(route, request.id);
  } else if (const auto* hello = std::get_if<Greeting>(&request.body)) {
    Greeting welcome{.token = keys_.prove(hello->token)};
    if (block_port_) welcome.block_port = block_port_->port();
    replies_.add(route, {.body = std::move(welcome)});
  } else if (!overtaken(request)) {
    Bytes answer = handle(std::move(request.payload));
    if (!std::holds_alternative<Call>(request.body)) return;
    replies_.add(route, {request.id, Answer{}, split_message(std::move(answer))});
  }
}

// Messages from a connection that its sender has replaced are dropped, since they are out of order.
bool Server::overtaken(const Request& request) {
  std::uint64_t& newest = newest_connection_[request.sender];
  newest = std::max(newest, request.connection);
  return request.connection < newest;
}

Bytes Server::handle(Frames message) const {
  if (!handler_) throw Error(ErrorCode::unsupported, address_ + " takes no messages");
  if (message.size() == 1) return handler_(view(message.front()));
  return handler_(join_message(std::move(message)));
}

// Returns whether it used the socket.
bool Server::flush() {
  for (auto& [route, frames] : replies_.take()) {
    frames.emplace(frames.begin(), route.data(), route.size());
    unsent_[route].push_back(std::move(frames));
  }
  if (unsent_.empty()) return false;
  for (auto next = unsent_.begin(); next != unsent_.end();) {
    next = flush(next->first, next->second) ? unsent_.erase(next) : std::next(next);
  }
  return true;
}

// Returns whether nothing is left to send.
bool Server::flush(const Route& route, std::deque<Frames>& messages) {
  try {
    while (!messages.empty() && try_send(router_, messages.front())) messages.pop_front();
    return messages.empty();
  } catch (const zmq::error_t&) {
    blocks_.close_all(route);  // The peer has gone.
    return true;
  }
}

}  // namespace faro::net
