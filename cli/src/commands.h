#pragma once

#include <vector>

#include "command.h"

namespace faro::cli {

Command plugins_command();

/// In the order of `faro --help`.
inline std::vector<Command> all_commands() {
  return {
      plugins_command(),
  };
}

}  // namespace faro::cli
