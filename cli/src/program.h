#pragma once

#include <span>

#include "command.h"

namespace faro::cli {

/// The whole `main` of a program with these commands. Returns the exit status.
int run_program(int argc, char** argv, std::span<const Command> commands);

}  // namespace faro::cli
