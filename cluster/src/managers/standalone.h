#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace faro {

struct StandaloneMaster {
  std::string host;
  std::string port;
};

/// The masters in spark://HOST:PORT[,HOST:PORT...]. There are none if the text is anything else.
std::vector<StandaloneMaster> standalone_masters(std::string_view url);

}  // namespace faro
