#pragma once

#include <vector>

#include "launch/cluster.h"

namespace faro {

/// The driver's settings, with the address where it must listen for executors in these places.
Conf listening_conf(const Conf& conf, const std::vector<Place>& places);

/// What an executor in that place needs to know. `listening` is what listening_conf gave.
Bootstrap make_bootstrap(const LaunchSpec& spec, const Conf& listening, const Address& driver,
                         ExecutorId id, const Place& place);

/// Run by an executor: makes it listen on the address from which it reaches the driver.
void choose_own_address(Bootstrap& bootstrap);

}  // namespace faro
