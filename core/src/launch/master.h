#pragma once

#include <cstdint>
#include <optional>

#include "faro/base/conf.h"

namespace faro {

/// The value of `spark.master`.
struct Master {
  bool in_processes = false;
  std::uint32_t executors = 1;
  std::uint32_t cores = 1;                     ///< Of each executor.
  std::optional<std::uint64_t> memory;         ///< Of each executor, in bytes.
  std::optional<std::uint32_t> task_failures;  ///< The F of local[N,F].

  std::uint32_t total_cores() const { return executors * cores; }
  static Master parse(const Conf& conf);
};

}  // namespace faro
