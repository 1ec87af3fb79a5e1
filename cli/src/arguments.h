#pragma once

#include <optional>
#include <span>

#include "command.h"

namespace faro::cli {

struct Invocation {
  const Command* command;
  Call call;  ///< With an empty registry.
};

/// Returns nothing if it answered --help or --version. Throws for a wrong call.
std::optional<Invocation> parse_arguments(int argc, char** argv, std::span<const Command> commands);

}  // namespace faro::cli
