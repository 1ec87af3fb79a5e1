#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "clock.h"
#include "faro/base/conf.h"

namespace faro::net {

/// The values of this layer's settings.
struct Config {
  explicit Config(const Conf& conf);

  std::string bind_address;  ///< An IP address.
  std::string host;
  bool must_encrypt;  ///< On loopback too.
  Millis timeout;
  Millis fetch_timeout;
  Millis retry_wait;
  std::int64_t max_retries;
  std::size_t max_in_flight;
};

}  // namespace faro::net
