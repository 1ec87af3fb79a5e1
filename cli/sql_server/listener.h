#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>

#include "faro/base/conf.h"
#include "peer.h"

namespace apache::thrift::transport {
class TSSLSocketFactory;
}  // namespace apache::thrift::transport

namespace faro::cli {

/// The server's port, and the connections to it.
class Listener {
 public:
  /// Takes the port, or with 0 a free one. Throws if there is no password, or if the host is not
  /// loopback and there is no TLS.
  Listener(const Conf& conf, const std::string& host, std::uint16_t port);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  /// Such as "127.0.0.1:10000".
  const std::string& address() const { return address_; }
  bool has_tls() const { return tls_ != nullptr; }

  /// Serves until it `should_stop`. Then it hangs up on all clients, and waits for their sessions.
  void run(Handles& handles, const std::function<bool()>& should_stop);

 private:
  void accept_one(std::list<Peer>& peers, Handles& handles);

  PeerRules rules_;
  std::size_t most_connections_;
  std::shared_ptr<apache::thrift::transport::TSSLSocketFactory> tls_;
  int descriptor_ = -1;
  std::string address_;
};

}  // namespace faro::cli
