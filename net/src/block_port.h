#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "block_server.h"
#include "keys.h"
#include "node_state.h"
#include "sockets.h"
#include "tls_pipe.h"

namespace faro::net {

/// Where a node that encrypts serves its blocks over TLS. It belongs to the node's thread.
class BlockPort {
 public:
  BlockPort(NodeState& state, const Keys& keys, BlockSource& blocks);

  std::uint16_t port() const { return listener_.port; }
  void run(std::span<const int> readable);
  void sweep();

 private:
  struct Reader {
    Reader(BlockPort& port, Descriptor socket, int fd);

    Route route;  // Starts with the descriptor, and is never used again.
    TlsPipe pipe;
  };
  using Readers = std::unordered_map<int, Reader>;

  void admit();
  void exchange(int fd);
  void serve(const Route& route, Request request);
  Readers::iterator drop(Readers::iterator reader);

  NodeState& state_;
  std::unique_ptr<tls::Context> tls_;
  Listener listener_;
  bool accepting_ = true;
  std::uint64_t admitted_ = 0;
  Readers readers_;       // By descriptor.
  std::vector<int> due_;  // Those that have work.
  ReplyQueue replies_;
  BlockServer blocks_;
};

}  // namespace faro::net
