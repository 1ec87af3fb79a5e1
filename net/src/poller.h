#pragma once

#include <atomic>
#include <vector>

#include "clock.h"

namespace faro::net {

/// Where the node's thread sleeps. Unlike zmq_poll, it costs nothing for a socket that is quiet.
///
/// A ZeroMQ socket's descriptor signals only that the socket has news, and any call on the socket
/// may take that signal away. So a socket that was used is left only once ZMQ_EVENTS shows no work.
class Poller {
 public:
  Poller();

  void watch(int fd) const;
  void unwatch(int fd) const noexcept;
  /// Ends the current or the next `wait`. Any thread may call it.
  void wake() noexcept;
  /// Returns the descriptors that are readable, valid until the next call.
  const std::vector<int>& wait(Millis limit);

 private:
  struct Descriptor {
    explicit Descriptor(int descriptor);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();
    int fd;
  };

  Descriptor epoll_;
  Descriptor event_;
  std::atomic<bool> woken_ = false;
  std::vector<int> ready_;
};

}  // namespace faro::net
