#pragma once

#include "command.h"

namespace faro::cli {

inline constexpr Option kDeployModeOption{
    .name = "--deploy-mode",
    .help = "On yarn, where the driver runs: client (here, the default) or cluster",
    .value = "MODE"};

}  // namespace faro::cli
