#pragma once

#include "managers/cluster.h"

namespace faro {

/// The driver's settings, with the address where it must listen for executors in these containers.
Conf listening_conf(const Conf& conf, const std::vector<Container>& containers);

/// What an executor in that container needs to know. `listening` is what listening_conf gave.
Bootstrap make_bootstrap(const LaunchSpec& spec, const Conf& listening, const Address& driver,
                         ExecutorId id, const Container& container);

}  // namespace faro
