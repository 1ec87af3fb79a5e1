#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "faro/base/id.h"
#include "faro/net/transport.h"

namespace faro::net {

/// Random, so that it tells apart the nodes that have had one port.
using NodeId = Id<struct NodeTag, std::uint64_t>;

/// The parts of an Address.
struct Endpoint {
  std::string host;  ///< A name or an IP address, without brackets.
  std::uint16_t port = 0;
  NodeId node;
  bool encrypted = false;

  /// Throws for a malformed address, and for one that would take plain traffic off this machine.
  static Endpoint parse(std::string_view address);
  Address address() const;
  /// As ZeroMQ's bind and connect take it.
  std::string tcp() const;
  bool ipv6() const { return host.find(':') != std::string::npos; }
  /// Whether `host` is a name, and not an IP address.
  bool named() const;
};

/// Whether `host` is written as an IP address of the loopback interface.
bool is_loopback(const std::string& host);
bool is_host(std::string_view text);

}  // namespace faro::net
