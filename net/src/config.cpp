#include "config.h"

#include <netdb.h>
#include <unistd.h>

#include <array>
#include <vector>

#include "endpoint.h"
#include "faro/base/detail/fetch_settings.h"
#include "faro/base/detail/host_lookup.h"
#include "faro/net/detail/routes.h"
#include "faro/net/node.h"
#include "security.h"

namespace faro::net {
namespace {

using detail::kFetchTimeout;
using detail::kMaxRetries;
using detail::kNetworkTimeout;
using detail::kRetryWait;

constexpr Setting kMaxInFlight{.key = "spark.reducer.maxSizeInFlight",
                               .kind = SettingKind::size,
                               .fallback = "48m",
                               .doc = "How far a fetch may run ahead of its reader.",
                               .unit = "m",
                               .min = 16 * kKiB};

std::string resolve_bind_address(const Conf& conf) {
  const HostLookup lookup(conf.text(kBindAddress), "0", SOCK_STREAM);
  const addrinfo* found = lookup.first();
  std::array<char, NI_MAXHOST> numeric{};
  if (found == nullptr || getnameinfo(found->ai_addr, found->ai_addrlen, numeric.data(),
                                      numeric.size(), nullptr, 0, NI_NUMERICHOST) != 0) {
    conf.reject(kBindAddress, "an IP address or a name of this machine, without a port");
  }
  return numeric.data();
}

std::string advertised_host(const Conf& conf, const std::string& bind_address) {
  std::string host = conf.text(kHost);
  if (!host.empty()) {
    if (!is_host(host)) conf.reject(kHost, "a host name or an IP address, without a port");
    return host;
  }
  if (!is_wildcard(bind_address)) return bind_address;
  std::array<char, NI_MAXHOST> name{};
  if (gethostname(name.data(), name.size() - 1) != 0) throw_errno("read", "this machine's name");
  return name.data();
}

}  // namespace

Config::Config(const Conf& conf)
    : bind_address(resolve_bind_address(conf)),
      host(advertised_host(conf, bind_address)),
      must_encrypt(demands_encryption(conf)),
      timeout(conf.number(kNetworkTimeout)),
      fetch_timeout(
          conf.number(conf.find(kFetchTimeout.key) != nullptr ? kFetchTimeout : kNetworkTimeout)),
      retry_wait(conf.number(kRetryWait)),
      max_retries(conf.number(kMaxRetries)),
      max_in_flight(static_cast<std::size_t>(conf.number(kMaxInFlight))) {}

}  // namespace faro::net

namespace faro {

std::span<const Setting> net_settings() {
  static const std::vector<Setting> settings = [] {
    std::vector<Setting> all{net::kBindAddress,  net::kHost,       net::kNetworkTimeout,
                             net::kFetchTimeout, net::kMaxRetries, net::kRetryWait,
                             net::kMaxInFlight};
    all.insert(all.end(), net::security_settings().begin(), net::security_settings().end());
    return all;
  }();
  return settings;
}

}  // namespace faro
