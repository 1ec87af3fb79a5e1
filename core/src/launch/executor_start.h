#pragma once

#include <string>
#include <vector>

#include "messages.h"

/// What happens before `main`, so that in an executor it gets the driver's arguments.
namespace faro {

struct ExecutorStart {
  Bootstrap bootstrap;
  int lifeline;  ///< What was its stdin. The end of it is the order to quit.
  bool remote;
};

/// Null unless this process is an executor.
const ExecutorStart* executor_start();

/// What `main` got, before it could change any of it.
const std::vector<std::string>& program_command_line();

/// Prints the exception being handled, and ends the process.
[[noreturn]] void fail_as_executor();

}  // namespace faro
