#pragma once

#include <functional>

#include "faro/core/context.h"

#pragma GCC visibility push(default)

namespace faro {

using DriverFunction = std::function<void(Context&)>;
/// Adds the program's own plugins and registrators. It runs in the driver and in each executor.
using SetupFunction = std::function<void(Registry&)>;

/// An application's whole `main`. It takes --master, --conf and --properties-file, and leaves other
/// arguments in Context::arguments. In an executor it runs tasks, and never calls `driver`. It
/// prints an error to stderr, and returns the exit status: 0, 1, or 2 for a wrong call or setting.
int run(int argc, char** argv, const DriverFunction& driver, const SetupFunction& setup = {});

/// The two halves of `run`, for a program that reads its own command line. The first does not
/// return in an executor, whose `main` gets the driver's arguments and runs up to this call.
void serve_if_executor(int argc, char** argv, const SetupFunction& setup = {});
/// Calls `driver` with a new Context, and passes on what it throws. Meanwhile SIGINT, SIGTERM,
/// SIGHUP and SIGPIPE cancel its jobs and let it stop before they end the process.
void run_driver(const Conf& conf, ContextOptions options, const DriverFunction& driver);

}  // namespace faro

#pragma GCC visibility pop
