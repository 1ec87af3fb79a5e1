#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "launch/cluster.h"

namespace faro {

/// The driver's settings, with the address where it must listen for executors in these places.
Conf listening_conf(const Conf& conf, const std::vector<Place>& places);

/// How the paths of this application's folders start on a cluster's machines.
std::vector<std::string> remote_scratch_parents(const Conf& conf);

/// What an executor in that place needs to know. `listening` is what listening_conf gave.
Bootstrap make_bootstrap(const LaunchSpec& spec, const Conf& listening, const Address& driver,
                         ExecutorId id, const Place& place);

/// Run by an executor: makes it listen on the address from which it reaches the driver.
void choose_own_address(Bootstrap& bootstrap);
/// Run by an executor: moves its scratch into the folders, between commas, that the cluster has on
/// its machine, unless the application names its own.
void choose_own_folders(Bootstrap& bootstrap, std::string_view of_machine);

}  // namespace faro
