#pragma once

#include <string>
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

}  // namespace faro
