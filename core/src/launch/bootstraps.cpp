#include "launch/bootstraps.h"

#include <fmt/core.h>

#include <filesystem>

#include "faro/base/scratch.h"
#include "launch/routes.h"
#include "launch/sealing.h"
#include "storage/block_store.h"

namespace faro {
namespace {

constexpr std::string_view kBindAddressKey = "spark.faro.network.bindAddress";
constexpr std::string_view kHostKey = "spark.faro.network.host";

std::string value_or_nothing(const Conf& conf, std::string_view key) {
  const Conf::Entry* entry = conf.find(key);
  return entry != nullptr ? entry->value : "";
}

}  // namespace

Conf listening_conf(const Conf& conf, const std::vector<Place>& places) {
  Conf listening = conf;
  if (conf.find(kBindAddressKey) != nullptr) return listening;
  for (const Place& place : places) {
    if (place.host.empty()) continue;
    listening.set(kBindAddressKey, own_address_toward(place.host), "the route to the cluster");
    if (value_or_nothing(listening, kBindAddressKey) != kLoopback) break;
  }
  return listening;
}

std::vector<std::string> remote_scratch_parents(const Conf& conf) {
  const std::string name = "faro-" + unguessable_name().substr(0, 6);
  std::vector<std::string> parents = conf.list(kLocalDir);
  if (parents.empty()) conf.reject(kLocalDir, "at least one folder");
  for (std::string& parent : parents) parent = std::filesystem::absolute(parent) / name;
  return parents;
}

Bootstrap make_bootstrap(const LaunchSpec& spec, const Conf& listening, const Address& driver,
                         ExecutorId id, const Place& place) {
  Bootstrap bootstrap{id, place.cores, driver, spec.secret, spec.conf};
  bootstrap.conf.set(kExecutorMemory.key, fmt::format("{}b", place.memory), "spark.master");
  // A child's folder is inside the driver's. On a cluster it is among other users' files.
  const std::string name = spec.master.remote()
                               ? fmt::format("-executor-{}-{}", id.value, unguessable_name())
                               : fmt::format("/executor-{}", id.value);
  for (const std::string& parent : spec.scratch_parents)
    bootstrap.scratch_parents.push_back(parent + name);
  if (!spec.master.remote()) return bootstrap;

  // These two settings describe the driver's machine, except for "all addresses".
  const std::string host = value_or_nothing(listening, kHostKey);
  const std::string bound = value_or_nothing(listening, kBindAddressKey);
  bootstrap.conf.set(kHostKey, "", "the driver");
  if (bound != "0.0.0.0" && bound != "::") bootstrap.driver_host = host.empty() ? bound : host;
  return bootstrap;
}

void choose_own_address(Bootstrap& bootstrap) {
  if (bootstrap.driver_host.empty()) return;
  bootstrap.conf.set(kBindAddressKey, own_address_toward(bootstrap.driver_host),
                     "the route to the driver");
}

}  // namespace faro
