#pragma once

#include <cstdint>

#include "faro/base/id.h"

#pragma GCC visibility push(default)

namespace faro {

using ShuffleId = Id<struct ShuffleTag>;
/// One try of one task. No two in an application are the same, so their files never collide.
using AttemptId = Id<struct AttemptTag, std::uint64_t>;

/// What one attempt of a map task wrote.
struct OutputId {
  ShuffleId shuffle;
  AttemptId attempt;
};

/// One partition of an output.
struct BlockId {
  OutputId output;
  std::uint32_t partition = 0;
};

inline constexpr std::uint32_t kMaxShufflePartitions = 1U << 24;

}  // namespace faro

#pragma GCC visibility pop
