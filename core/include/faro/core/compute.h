#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "faro/base/buffer.h"
#include "faro/base/conf.h"
#include "faro/core/detail/placement.h"
#include "faro/core/plans.h"
#include "faro/shuffle/batch.h"
#include "faro/shuffle/detail/record_shuffle.h"
#include "faro/shuffle/detail/record_spill.h"
#include "faro/shuffle/ids.h"
#include "faro/shuffle/task_scope.h"

// Private classes, which are not exported.
namespace faro {
class Task;
struct PlanNode;
}  // namespace faro

#pragma GCC visibility push(default)

namespace faro {

class CombineTable;

/// One partition of one node, as its function sees it in an executor.
class Compute {
 public:
  std::uint32_t partition() const { return partition_; }
  std::uint32_t partitions() const;
  /// The arguments of the node's Code, which last as long as the task.
  std::span<const Bytes> arguments() const;
  /// This partition's entry in the Code's `partition_arguments`. Each call may ask the driver.
  Bytes partition_argument() const;
  /// A number that no other node has.
  std::uint64_t seed() const;

  std::size_t parent_count() const;
  std::uint32_t parent_partitions(std::size_t parent) const;
  /// Pushes the records of a parent's partition.
  void read(std::size_t parent, std::uint32_t partition, Sink& out) const;
  /// The same for the first parent and this partition.
  void read(Sink& out) const { read(0, partition_, out); }
  const TaskScope& scope() const;
  const Conf& conf() const;
  Plans& plans() const;
  AttemptId attempt() const;

  /// For the last node of a job: what goes back to the driver.
  Buffer& result() const;
  // Detail, from here on.

  Compute(Task& task, const PlanNode& node, std::uint32_t partition, std::size_t depth = 0)
      : task_(&task), node_(&node), partition_(partition), depth_(depth) {}

  /// Whether the records must come in the same order each time: see RddNode::ordered.
  bool ordered() const;
  /// Whether a parent's pairs come in kHashOrder.
  bool is_sorted_by_hash(std::size_t parent) const;
  SpillFormat spill_format(const faro_type& type) const;
  /// About how many bytes the shuffles behind a parent hold for this partition, or 0 if unknown.
  std::uint64_t shuffled_bytes(std::size_t parent) const;
  /// Pushes the pairs of a partition of one of the node's shuffles.
  void read_shuffle(std::size_t shuffle, std::uint32_t partition, const faro_type& pair,
                    Sink& out) const;
  /// For a shuffle's writer: reads all partitions of the task, combines them if there is a table,
  /// and commits them as one output. The kernels are those of the pairs that are written.
  void write_shuffle(const RecordKernels& kernels, CombineTable* table) const;

 private:
  friend class Task;

  Task* task_;
  const PlanNode* node_;
  std::uint32_t partition_;
  std::size_t depth_;
};

/// Pushes the records of a partition, in batches of at most kMaxBatch. A source checks
/// `scope().cancel` between them. The last node of a stage pushes nothing.
using ComputeFunction = void (*)(const Compute& compute, Sink& out);

}  // namespace faro

#pragma GCC visibility pop
