#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "faro/core/compute.h"
#include "faro/core/context.h"
#include "faro/shuffle/routers.h"

namespace faro {
namespace detail {

/// Throws unless a shuffle can have that many partitions.
std::shared_ptr<Placement> new_placement(std::size_t partitions, Code router);
/// As in Spark: `spark.default.parallelism` if it is set, or else the most that a node has.
std::uint32_t default_partitions(const Context& context, std::span<const RddNode* const> inputs);

template <class Key>
std::unique_ptr<KeyRouter> hash_router(std::uint32_t partitions, std::span<const Bytes>, Plans&) {
  return std::make_unique<RouterOf<Key, HashPartition>>(HashPartition{partitions});
}

}  // namespace detail

/// Says which partition each key goes to.
template <class Key>
class Partitioner {
 public:
  /// Leaves it to the operator, which keeps the partitioner of its input if that has one.
  Partitioner() = default;
  /// Spark's HashPartitioner, so that an operator takes a number of partitions. 0 is no choice.
  Partitioner(std::size_t partitions) {
    if (partitions == 0) return;
    placement_ = detail::new_placement(partitions, {function_id<detail::hash_router<Key>>()});
  }
  explicit Partitioner(std::shared_ptr<Placement> placement) : placement_(std::move(placement)) {}

  /// Null if there is no choice.
  const std::shared_ptr<Placement>& placement() const { return placement_; }

  /// This choice, or else that of the input with the most partitions, or else a hash partitioner.
  std::shared_ptr<Placement> resolve(const Context& context,
                                     std::span<const RddNode* const> inputs) const {
    std::shared_ptr<Placement> best = placement_;
    for (const RddNode* input : inputs) {
      const std::shared_ptr<Placement>& theirs = input->placement;
      if (!placement_ && theirs && (!best || theirs->partitions > best->partitions)) best = theirs;
    }
    return best ? best : Partitioner(detail::default_partitions(context, inputs)).placement_;
  }

 private:
  std::shared_ptr<Placement> placement_;
};

}  // namespace faro
