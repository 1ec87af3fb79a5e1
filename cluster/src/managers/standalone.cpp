// All that is particular to Spark's standalone mode. The rest is spark_cluster.cpp.

#include "managers/standalone.h"

#include <fmt/core.h>

#include <charconv>

#include "faro/base/text.h"
#include "faro/net/detail/routes.h"
#include "managers/cluster.h"
#include "managers/spark_submit.h"

namespace faro {

std::vector<StandaloneMaster> standalone_masters(std::string_view url) {
  constexpr std::string_view kScheme = "spark://";
  if (!url.starts_with(kScheme)) return {};
  std::vector<StandaloneMaster> masters;
  for (const std::string& master : split_list(url.substr(kScheme.size()))) {
    const std::size_t colon = master.rfind(':');
    if (colon == std::string::npos || colon == 0) return {};
    std::string host = master.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    std::uint16_t port = 0;
    const char* end = master.data() + master.size();
    if (std::from_chars(master.data() + colon + 1, end, port).ptr != end || port == 0) return {};
    masters.push_back({host, std::to_string(port)});
  }
  return masters;
}

// Spark would take a minute to find that no master answers.
std::unique_ptr<Cluster> open_standalone_cluster(const LaunchSpec& spec) {
  find_spark_submit();
  std::vector<std::string> problems;
  for (const auto& [host, port] : standalone_masters(spec.master.url)) {
    if (const auto problem = net::connection_problem(host, port, std::chrono::seconds(10))) {
      problems.push_back(fmt::format("{}:{} ({})", quote_if_needed(host), port, *problem));
      continue;
    }
    // A cluster that is all on loopback gives Spark no reason to listen elsewhere.
    Conf defaults;
    if (net::own_address_toward(host) == net::kLoopback)
      defaults.set("spark.driver.host", net::kLoopback);
    return open_spark_cluster(spec, defaults);
  }
  throw Error(ErrorCode::io,
              fmt::format("cannot reach the Spark master at {}; check that it runs, and give the "
                          "spark:// address at the top of its web page",
                          join(problems, " or ")));
}

}  // namespace faro
