#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "faro/cluster/bootstrap.h"

#pragma GCC visibility push(default)

/// What happens before `main`, so that in an executor it gets the driver's arguments.
namespace faro {

/// The argument that makes a program an executor. It reads its Bootstrap from stdin, after the size
/// as LE32.
inline constexpr const char* kExecutorFlag = "--faro-executor";
/// The same under a cluster manager, which may carry stdin over the network in the clear. So it
/// first prints kKeyMark and a public key in hex, and its Bootstrap is sealed to that key.
inline constexpr const char* kRemoteExecutorFlag = "--faro-remote-executor";
inline constexpr std::string_view kKeyMark = "faro-executor-key ";
/// The variable in which a cluster manager names a machine's scratch folders, between commas.
inline constexpr const char* kMachineFolders = "FARO_EXECUTOR_DIRS";

struct ExecutorStart {
  Bootstrap bootstrap;
  int input;  ///< Its original stdin. The executor quits when that closes.
  bool remote;
};

/// Null unless this process is an executor.
const ExecutorStart* executor_start();

/// What `main` got, before it could change any of it.
const std::vector<std::string>& program_command_line();

/// Prints the exception being handled, and ends the process.
[[noreturn]] void fail_as_executor();

}  // namespace faro

#pragma GCC visibility pop
