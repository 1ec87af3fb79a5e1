#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "faro/core/code.h"
#include "faro/shuffle/ids.h"

#pragma GCC visibility push(default)

namespace faro {

class KeyRouter;
class Plans;
struct RddNode;

/// Makes a task's router from a Placement. The arguments last as long as the task.
using MakeRouter = std::unique_ptr<KeyRouter> (*)(std::uint32_t partitions,
                                                  std::span<const Bytes> arguments, Plans& plans);

/// Where a pair RDD's keys lie: an untyped partitioner.
struct Placement {
  std::uint32_t partitions = 0;
  Code router;  ///< A MakeRouter.
  /// If set, gives the router's arguments before the first job that needs them. It may run jobs.
  std::function<std::vector<Bytes>()> prepare;
  std::mutex preparing;
  bool prepared = false;

  /// Calls `prepare` if that is still to be done.
  void make_ready();
};

/// Whether both put each key into the same partition.
bool same_placement(const Placement* a, const Placement* b);

/// The edge between two stages. Its files are removed when no RDD leads to it any more.
struct Shuffle {
  ShuffleId id;
  std::shared_ptr<RddNode> writer;  ///< Calls Compute::write_shuffle.
  std::shared_ptr<Placement> placement;
  bool combines = false;                       ///< Whether larger map tasks write less.
  std::atomic<bool> lineage_prepared = false;  ///< Its placement is, and all before it.
};

}  // namespace faro

#pragma GCC visibility pop
