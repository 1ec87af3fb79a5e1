#include "launch/bootstraps.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "faro/base/scratch.h"
#include "faro/base/text.h"
#include "faro/core/detail/settings.h"
#include "faro/net/detail/routes.h"
#include "faro/net/detail/sealing.h"
#include "launch/executor_start.h"
#include "storage/block_store.h"

namespace faro {
namespace {

std::string random_name(std::size_t digits) { return net::to_hex(net::random_bytes(digits / 2)); }

}  // namespace

Conf listening_conf(const Conf& conf, const std::vector<Place>& places) {
  Conf listening = conf;
  if (conf.find(net::kBindAddress.key) != nullptr) return listening;
  for (const Place& place : places) {
    if (place.host.empty()) continue;
    listening.set(net::kBindAddress.key, net::own_address_toward(place.host),
                  "the route to the cluster");
    if (listening.text(net::kBindAddress) != net::kLoopback) break;
  }
  return listening;
}

std::vector<std::string> remote_scratch_parents(const Conf& conf) {
  const std::string name = "faro-" + random_name(6);
  std::vector<std::string> parents = conf.list(kLocalDir);
  if (parents.empty()) conf.reject(kLocalDir, "at least one folder");
  for (std::string& parent : parents) parent = std::filesystem::absolute(parent) / name;
  return parents;
}

Bootstrap make_bootstrap(const LaunchSpec& spec, const Conf& listening, const Address& driver,
                         ExecutorId id, const Place& place) {
  // An executor's environment may differ, and its settings must not.
  Bootstrap bootstrap{id, place.cores, driver, spec.secret, with_references_resolved(spec.conf)};
  bootstrap.conf.set(kExecutorMemory.key, fmt::format("{}b", place.memory), "spark.master");
  bootstrap.command_line = program_command_line();
  // A child's folder is inside the driver's. On a cluster it is among other users' files.
  const std::string name = spec.master.remote()
                               ? fmt::format("-executor-{}-{}", id.value, random_name(16))
                               : fmt::format("/executor-{}", id.value);
  for (const std::string& parent : spec.scratch_parents)
    bootstrap.scratch_parents.push_back(parent + name);
  if (!spec.master.remote()) return bootstrap;

  // These two settings describe the driver's machine, except for "all addresses".
  const std::string host = listening.text(net::kHost);
  const std::string bound = listening.text(net::kBindAddress);
  bootstrap.conf.set(net::kHost.key, "", "the driver");
  if (!net::is_wildcard(bound)) bootstrap.driver_host = host.empty() ? bound : host;
  return bootstrap;
}

void choose_own_address(Bootstrap& bootstrap) {
  if (bootstrap.driver_host.empty()) return;
  bootstrap.conf.set(net::kBindAddress.key, net::own_address_toward(bootstrap.driver_host),
                     "the route to the driver");
}

void choose_own_folders(Bootstrap& bootstrap, std::string_view of_machine) {
  const std::vector<std::string> parents = split_list(of_machine);
  if (parents.empty() || bootstrap.conf.find(kLocalDir.key) != nullptr) return;
  if (bootstrap.conf.flag(kKeepScratch)) return;  // The cluster empties its folders at the end.
  for (std::vector<std::string>* folders : {&bootstrap.scratch_parents, &bootstrap.stale_folders}) {
    for (const std::filesystem::path folder : std::exchange(*folders, {})) {
      for (const std::string& parent : parents) folders->push_back(parent / folder.filename());
    }
  }
}

}  // namespace faro
