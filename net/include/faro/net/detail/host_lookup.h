#pragma once

#include <netdb.h>

#include <string>

namespace faro::net {

/// Owns the addresses of a host. For a name, it may wait for the name server.
class HostLookup {
 public:
  /// `port` is a number.
  HostLookup(const std::string& host, const std::string& port, int socket_type = SOCK_STREAM,
             int flags = 0) {
    addrinfo hints{};
    hints.ai_flags = flags | AI_NUMERICSERV;
    hints.ai_socktype = socket_type;
    status_ = getaddrinfo(host.c_str(), port.c_str(), &hints, &first_);
  }
  HostLookup(const HostLookup&) = delete;
  HostLookup& operator=(const HostLookup&) = delete;
  ~HostLookup() {
    if (status_ == 0) freeaddrinfo(first_);
  }

  /// Null if there is none, and then `problem` says why.
  const addrinfo* first() const { return status_ == 0 ? first_ : nullptr; }
  const char* problem() const { return gai_strerror(status_); }

 private:
  addrinfo* first_ = nullptr;
  int status_ = 0;
};

}  // namespace faro::net
