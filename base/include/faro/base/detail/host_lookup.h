#pragma once

#include <string>

struct addrinfo;  // NOLINT(readability-identifier-naming)

#pragma GCC visibility push(default)

namespace faro {

/// Owns the addresses of a host. For a name, it may wait for the name server.
class HostLookup {
 public:
  /// `port` is a number. The others are as in getaddrinfo's hints.
  HostLookup(const std::string& host, const std::string& port, int socket_type, int flags = 0);
  HostLookup(const HostLookup&) = delete;
  HostLookup& operator=(const HostLookup&) = delete;
  ~HostLookup();

  /// Null if there is none, and then `problem` says why.
  const addrinfo* first() const { return status_ == 0 ? first_ : nullptr; }
  const char* problem() const;

 private:
  addrinfo* first_ = nullptr;
  int status_ = 0;
};

}  // namespace faro

#pragma GCC visibility pop
