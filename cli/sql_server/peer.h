#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <thread>

#include "faro/base/log.h"
#include "handles.h"
#include "sasl.h"

namespace apache::thrift::transport {
class TSocket;
}  // namespace apache::thrift::transport

namespace faro::cli {

/// What all connections follow.
struct PeerRules {
  Password password;
  std::size_t largest_request;
  std::chrono::milliseconds timeout;
  std::chrono::milliseconds idle_timeout;
  Logger log;
};

/// One client's connection, and the thread that serves it. The listener's thread owns it.
class Peer final : private Link {
 public:
  using Clock = std::chrono::steady_clock;
  using Socket = apache::thrift::transport::TSocket;

  /// `rules` and `handles` outlive it.
  Peer(std::shared_ptr<Socket> socket, std::string address, const PeerRules& rules,
       Handles& handles);
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  /// Hangs up, and waits for its sessions to end.
  ~Peer() override;

  bool has_logged_in() const { return has_logged_in_; }
  bool has_ended() const { return has_ended_; }
  /// Whether the client has kept it waiting for too long.
  bool is_overdue() const { return Clock::now() > deadline_.load(); }
  /// Does not wait.
  void hang_up() const;

 private:
  void read(std::span<std::uint8_t> bytes) override;
  void write(ByteView bytes) override;
  void allow(std::chrono::milliseconds time);
  bool has_left() const;
  void serve(Handles& handles);
  void answer_requests(Handles& handles);

  std::shared_ptr<Socket> socket_;
  int descriptor_;  // A copy of the socket's, which Thrift may close at any error.
  std::string address_;
  const PeerRules* rules_;
  std::atomic<Clock::time_point> deadline_;
  std::atomic<bool> has_logged_in_ = false;
  std::atomic<bool> has_ended_ = false;
  std::thread thread_;
};

}  // namespace faro::cli
