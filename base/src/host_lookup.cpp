#include "faro/base/detail/host_lookup.h"

#include <netdb.h>

namespace faro {

HostLookup::HostLookup(const std::string& host, const std::string& port, int socket_type,
                       int flags) {
  const addrinfo hints{.ai_flags = flags | AI_NUMERICSERV, .ai_socktype = socket_type};
  status_ = getaddrinfo(host.c_str(), port.c_str(), &hints, &first_);
}

HostLookup::~HostLookup() {
  if (status_ == 0) freeaddrinfo(first_);
}

const char* HostLookup::problem() const { return gai_strerror(status_); }

}  // namespace faro
