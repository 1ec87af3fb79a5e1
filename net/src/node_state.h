#pragma once

#include <string>

#include "config.h"
#include "endpoint.h"
#include "faro/base/log.h"
#include "faro/net/node.h"
#include "frames.h"
#include "poller.h"

namespace faro::net {

/// How long a node that ends lets its unsent messages leave.
inline constexpr Millis kLinger{200};

/// What the parts of one node share.
struct NodeState {
  Config config;
  NodeOptions options;
  std::string secret;
  NodeId id;
  Logger log;  ///< Never empty, and never throws.
  Poller poller;
  zmq::context_t context;
};

}  // namespace faro::net
