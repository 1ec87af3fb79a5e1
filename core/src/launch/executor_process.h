#pragma once

#include <string_view>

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

/// Whether this program has passed serve_if_executor, as its executors then will.
bool can_be_executor();

}  // namespace faro
