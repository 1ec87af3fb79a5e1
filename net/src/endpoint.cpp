#include "endpoint.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <charconv>
#include <optional>

#include "faro/base/text.h"

namespace faro::net {
namespace {

constexpr std::string_view kPlain = "tcp://";
constexpr std::string_view kEncrypted = "curve://";

// Takes the number after the last `separator` off the end of `text`.
template <class T>
bool take_number(std::string_view& text, char separator, int base, T& number) {
  const std::size_t at = text.rfind(separator);
  if (at == std::string_view::npos) return false;
  const std::string_view digits = text.substr(at + 1);
  text = text.substr(0, at);
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, base);
  return error == std::errc() && end == digits.end();
}

std::optional<Endpoint> try_parse(std::string_view text) {
  Endpoint endpoint{.encrypted = text.starts_with(kEncrypted)};
  if (!endpoint.encrypted && !text.starts_with(kPlain)) return std::nullopt;
  text.remove_prefix(endpoint.encrypted ? kEncrypted.size() : kPlain.size());
  if (!take_number(text, '/', 16, endpoint.node.value)) return std::nullopt;
  if (!take_number(text, ':', 10, endpoint.port)) return std::nullopt;
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (!is_host(text)) return std::nullopt;
  endpoint.host = text;
  return endpoint;
}

std::string host_and_port(const Endpoint& endpoint) {
  const std::string host = endpoint.ipv6() ? fmt::format("[{}]", endpoint.host) : endpoint.host;
  return fmt::format("{}:{}", host, endpoint.port);
}

}  // namespace

Endpoint Endpoint::parse(std::string_view address) {
  const std::optional<Endpoint> endpoint = try_parse(address);
  if (!endpoint) {
    throw Error(ErrorCode::invalid_argument, quote(address) + " is not the address of a node");
  }
  if (!endpoint->encrypted && !is_loopback(endpoint->host)) {
    throw Error(ErrorCode::invalid_argument,
                quote(address) + " is neither on loopback nor encrypted");
  }
  return *endpoint;
}

Address Endpoint::address() const {
  return fmt::format("{}{}/{:016x}", encrypted ? kEncrypted : kPlain, host_and_port(*this),
                     node.value);
}

std::string Endpoint::tcp() const { return fmt::format("{}{}", kPlain, host_and_port(*this)); }

bool Endpoint::named() const {
  in_addr v4{};
  return !ipv6() && inet_pton(AF_INET, host.c_str(), &v4) != 1;
}

bool is_loopback(const std::string& host) {
  in_addr v4{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
  in6_addr v6{};
  return inet_pton(AF_INET6, host.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6);
}

bool is_host(std::string_view text) {
  const std::string host = to_lower(text);
  in6_addr v6{};
  if (host.empty() ||
      host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_:") != std::string::npos) {
    return false;
  }
  return host.find(':') == std::string::npos || inet_pton(AF_INET6, host.c_str(), &v6) == 1;
}

}  // namespace faro::net
