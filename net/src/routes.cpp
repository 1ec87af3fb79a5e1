#include "faro/net/detail/routes.h"

#include <fmt/core.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <functional>
#include <system_error>

#include "endpoint.h"
#include "faro/base/detail/host_lookup.h"
#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::net {
namespace {

// Tries the host name's addresses in turn, and hands the first connected socket to `use`. Returns
// why there was none.
std::optional<std::string> with_connection(const std::string& host, const std::string& port,
                                           int type, std::chrono::milliseconds time_limit,
                                           const std::function<void(int)>& use) {
  const HostLookup lookup(host, port, type);
  if (lookup.first() == nullptr) return lookup.problem();
  const timeval timeout{time_limit.count() / 1000, time_limit.count() % 1000 * 1000};
  int error = 0;
  for (const addrinfo* address = lookup.first(); address != nullptr; address = address->ai_next) {
    const int end = socket(address->ai_family, type | SOCK_CLOEXEC, 0);
    setsockopt(end, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    error = end >= 0 && connect(end, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    if (error == 0) use(end);
    close(end);
    if (error == 0) return std::nullopt;
  }
  return std::generic_category().message(error == EINPROGRESS ? ETIMEDOUT : error);
}

}  // namespace

// To connect a datagram socket only chooses its route, so any port will do.
std::string own_address_toward(const std::string& host) {
  std::array<char, NI_MAXHOST> numeric{};
  const auto problem = with_connection(host, "9", SOCK_DGRAM, {}, [&](int end) {
    sockaddr_storage own{};
    socklen_t size = sizeof own;
    getsockname(end, reinterpret_cast<sockaddr*>(&own), &size);
    getnameinfo(reinterpret_cast<sockaddr*>(&own), size, numeric.data(), numeric.size(), nullptr, 0,
                NI_NUMERICHOST);
  });
  if (problem) {
    throw Error(ErrorCode::io,
                fmt::format("there is no way to the host {}: {}", quote_if_needed(host), *problem));
  }
  const std::string address = numeric.data();
  return is_loopback(address) ? kLoopback : address;
}

std::optional<std::string> connection_problem(const std::string& host, const std::string& port,
                                              std::chrono::milliseconds time_limit) {
  return with_connection(host, port, SOCK_STREAM, time_limit, [](int) {});
}

}  // namespace faro::net
