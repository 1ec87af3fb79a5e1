#pragma once

#include <string>

#include "faro/cluster/deployment.h"

#pragma GCC visibility push(default)

namespace faro {

/// In cluster mode, it runs the program on the cluster, and exits with its status. `run_driver`
/// begins with it, so only a program whose driver reads a local file, `carried`, has to call it.
void deploy_if_asked(const Conf& conf, const Registry& own, const std::string& carried = {});

}  // namespace faro

#pragma GCC visibility pop
