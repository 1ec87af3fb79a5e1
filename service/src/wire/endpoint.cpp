#include "wire/endpoint.h"

#include <fmt/core.h>
#include <netdb.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "faro/base/detail/host_lookup.h"
#include "faro/base/text.h"
#include "wire/channel.h"

namespace faro::service {

HostAndPort HostAndPort::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const std::string_view digits = colon == text.npos ? "" : text.substr(colon + 1);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  const auto allowed = [&](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' ||
           (bracketed && (c == ':' || c == '%'));
  };
  HostAndPort parsed{std::string(host)};
  const char* const end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, parsed.port).ptr != end || parsed.port == 0 ||
      host.empty() || !std::ranges::all_of(host, allowed)) {
    throw Error(ErrorCode::invalid_argument,
                quote(text) + " is no daemon's address; write HOST:PORT, or [IPV6]:PORT");
  }
  return parsed;
}

std::string Endpoint::text() const {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(get(), size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return address.ss_family == AF_INET6 ? fmt::format("[{}]:{}", host.data(), port.data())
                                       : fmt::format("{}:{}", host.data(), port.data());
}

std::vector<Endpoint> resolve(const HostAndPort& name) {
  const HostLookup lookup(name.host, std::to_string(name.port), SOCK_STREAM);
  if (lookup.first() == nullptr) throw LinkError(lookup.problem());
  std::vector<Endpoint> all;
  for (const addrinfo* next = lookup.first(); next != nullptr; next = next->ai_next) {
    all.push_back({.size = next->ai_addrlen});
    std::memcpy(&all.back().address, next->ai_addr, next->ai_addrlen);
  }
  const auto is_ipv6 = [](const Endpoint& one) { return one.address.ss_family == AF_INET6; };
  if (!std::ranges::all_of(all, is_ipv6)) std::erase_if(all, is_ipv6);
  return all;
}

}  // namespace faro::service
