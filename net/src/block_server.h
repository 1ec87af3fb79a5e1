#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "clock.h"
#include "faro/base/buffer.h"
#include "faro/net/transport.h"
#include "reply_queue.h"
#include "wire.h"

namespace faro::net {

/// Answers pulls on threads of its own, so that a slow disk does not hold up the node's thread.
/// Streams take turns, and each is read by one thread at a time. Only the node's thread calls it.
class BlockServer {
 public:
  /// `replies` outlives it.
  BlockServer(BlockSource* source, ReplyQueue& replies);
  BlockServer(const BlockServer&) = delete;
  BlockServer& operator=(const BlockServer&) = delete;
  /// Waits for the reads that are under way. Replies may outlive the server.
  ~BlockServer();

  void pull(const Route& route, std::uint64_t id, Pull pull);
  void close(const Route& route, std::uint64_t id);
  void close_all(const Route& route);
  /// Closes the streams that have had nothing to do for `idle`.
  void sweep(Millis idle);

 private:
  struct Stream;
  struct Schedule;
  struct Loan;
  using Streams = std::map<std::pair<Route, std::uint64_t>, std::shared_ptr<Stream>>;

  void work();
  Reply read(const Pull& pull, std::unique_ptr<Loan> loan) const;
  Streams::iterator close(Streams::iterator stream);

  BlockSource* source_;
  ReplyQueue& replies_;
  Streams streams_;
  std::shared_ptr<Schedule> schedule_;
  std::vector<std::thread> workers_;
};

}  // namespace faro::net
