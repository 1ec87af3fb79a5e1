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

/// Makes a task's router from a Partitioning. The arguments last as long as the task.
using MakeRouter = std::unique_ptr<KeyRouter> (*)(std::uint32_t partitions,
                                                  std::span<const Bytes> arguments, Plans& plans);

/// Where a pair RDD's keys lie: an untyped partitioner.
struct Partitioning {
  std::uint32_t partitions = 0;
  Code router;  ///< A MakeRouter.
  /// If set, gives the router's arguments before the first job that needs them. It may run jobs.
  std::function<std::vector<Bytes>()> prepare;
  std::mutex preparing;
  bool prepared = false;

  /// Calls `prepare` if that is still to be done.
  void make_ready();
};

namespace detail {
/// Throws unless a shuffle can have that many partitions.
std::shared_ptr<Partitioning> new_partitioning(std::size_t partitions, Code router);
}  // namespace detail

/// Whether both put each key into the same partition.
bool same_partitioning(const Partitioning* a, const Partitioning* b);

/// The edge between two stages. Its files are removed when no RDD leads to it any more.
struct Shuffle {
  ShuffleId id;
  std::shared_ptr<RddNode> writer;  ///< Calls write_shuffle or Task::write_rows.
  std::shared_ptr<Partitioning> partitioning;
  bool combines = false;                       ///< Whether larger map tasks write less.
  std::atomic<bool> lineage_prepared = false;  ///< Its partitioning is, and all before it.
};

}  // namespace faro

#pragma GCC visibility pop
