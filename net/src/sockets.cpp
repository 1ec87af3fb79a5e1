#include "sockets.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>

#include "faro/base/detail/host_lookup.h"
#include "faro/base/detail/shortage.h"
#include "faro/base/error.h"

namespace faro::net {
namespace {

constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

const addrinfo& address_in(const HostLookup& lookup, const std::string& host) {
  if (lookup.first() == nullptr) throw Error(ErrorCode::io, host + ": " + lookup.problem());
  return *lookup.first();
}

void set_option(const Descriptor& socket, int level, int name, int value) {
  setsockopt(socket.get(), level, name, &value, sizeof value);
}

// Accepted sockets inherit the options.
Descriptor open_socket(int family) {
  Descriptor made(socket(family, SOCK_STREAM | kSocketFlags, 0));
  if (!made) throw_errno("create", "a socket");
  if (family == AF_INET6) set_option(made, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  set_option(made, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(made, SOL_SOCKET, SO_KEEPALIVE, 1);
  return made;
}

}  // namespace

Listener listen_on(const std::string& host) {
  const HostLookup lookup(host, "0", SOCK_STREAM, AI_NUMERICHOST);
  const addrinfo& address = address_in(lookup, host);
  Listener listener{open_socket(address.ai_family)};
  const int fd = listener.socket.get();
  sockaddr_in6 bound{};  // An IPv4 address has its port in the same place.
  socklen_t size = sizeof bound;
  if (bind(fd, address.ai_addr, address.ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0 ||
      getsockname(fd, reinterpret_cast<sockaddr*>(&bound), &size) != 0) {
    throw_errno("listen on", host);
  }
  listener.port = ntohs(bound.sin6_port);
  return listener;
}

Descriptor accept_from(const Listener& listener) {
  Descriptor accepted(accept4(listener.socket.get(), nullptr, nullptr, kSocketFlags));
  if (!accepted && detail::is_shortage(errno)) throw_errno("accept", "a connection");
  return accepted;
}

Descriptor connect_to(const std::string& host, std::uint16_t port) {
  const HostLookup lookup(host, std::to_string(port), SOCK_STREAM, AI_NUMERICHOST);
  const addrinfo& address = address_in(lookup, host);
  Descriptor made = open_socket(address.ai_family);
  if (connect(made.get(), address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS)
    throw_errno("connect to", host);
  return made;
}

}  // namespace faro::net
