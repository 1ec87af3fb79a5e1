#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "faro/core/code.h"
#include "faro/core/storage_level.h"
#include "faro/shuffle/ids.h"

#pragma GCC visibility push(default)

/// The driver's untyped graph. It is plain data. Once a job can see a node, only `persist` and
/// `checkpoint` change it.
namespace faro {

using RddId = Id<struct RddTag>;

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

struct Shuffle;

struct ParentPartition {
  std::uint32_t parent = 0;  ///< An index into `parents`.
  std::uint32_t partition = 0;
};

/// An RDD, or the last step of a stage.
struct RddNode {
  RddId id;
  std::string name;
  std::uint32_t partitions = 0;
  Code compute;                                    ///< A ComputeFunction.
  std::vector<std::shared_ptr<RddNode>> parents;   ///< Computed in the same task.
  std::vector<std::shared_ptr<Shuffle>> shuffles;  ///< Written by earlier stages.
  std::shared_ptr<Placement> placement;            ///< Null if keys lie anywhere.
  std::uint64_t input_bytes = 0;                   ///< What a source reads in all, if it knows.
  /// What a partition reads, so that its task can run where that is cached. If unset, it is the
  /// same partition of each parent. It must not throw, or hold any node.
  std::function<std::vector<ParentPartition>(std::uint32_t partition)> reads;

  std::atomic<StorageLevel> storage_level = StorageLevel::none;
  std::atomic<bool> checkpointed = false;
  std::shared_ptr<void> blocks;      ///< Its cached partitions go with this.
  std::shared_ptr<void> checkpoint;  ///< Its checkpoint's files go with this.

  RddNode() = default;
  RddNode(const RddNode&) = delete;
  RddNode& operator=(const RddNode&) = delete;
  /// Does not recurse, however long the lineage.
  ~RddNode();
};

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
