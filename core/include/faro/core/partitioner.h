#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "faro/core/closure.h"
#include "faro/core/compute.h"
#include "faro/core/context.h"
#include "faro/shuffle/detail/routers.h"

#pragma GCC visibility push(default)

namespace faro {
namespace detail {

/// Throws unless a shuffle can have that many partitions.
std::shared_ptr<Placement> new_placement(std::size_t partitions, Code router);
/// As in Spark: `spark.default.parallelism` if it is set, or else the most that a node has.
std::uint32_t default_partitions(const Context& context, std::span<const RddNode* const> inputs);
/// The inputs' placement with the most partitions, unless those are far too few. It may be null.
std::shared_ptr<Placement> kept_placement(const Context& context,
                                          std::span<const RddNode* const> inputs);
[[noreturn]] void refuse_partition(std::int64_t partition, std::uint32_t partitions);

template <class Key, class F>
std::unique_ptr<KeyRouter> custom_router(std::uint32_t partitions, std::span<const Bytes> arguments,
                                         Plans& plans) {
  auto route = [partitions, function = unship<F>(arguments[0], plans)](const Key& key) mutable {
    const auto partition = static_cast<std::int64_t>(function(key));
    if (partition < 0 || partition >= partitions) refuse_partition(partition, partitions);
    return static_cast<std::uint32_t>(partition);
  };
  return std::make_unique<RouterOf<Key, decltype(route)>>(std::move(route));
}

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
  explicit operator bool() const { return placement_ != nullptr; }
  std::uint32_t num_partitions() const { return placement_ ? placement_->partitions : 0; }
  /// RDDs with equal partitioners are joined without a shuffle.
  friend bool operator==(const Partitioner& a, const Partitioner& b) {
    return a.placement_ == b.placement_ || same_placement(a.placement_.get(), b.placement_.get());
  }

  // Detail, from here on.

  explicit Partitioner(std::shared_ptr<Placement> placement) : placement_(std::move(placement)) {}

  /// Null if there is no choice.
  const std::shared_ptr<Placement>& placement() const { return placement_; }
  /// This choice, or else Spark's default for an operator with these inputs.
  std::shared_ptr<Placement> resolve(const Context& context,
                                     std::span<const RddNode* const> inputs) const {
    if (placement_) return placement_;
    if (auto kept = detail::kept_placement(context, inputs)) return kept;
    return Partitioner(detail::default_partitions(context, inputs)).placement_;
  }

 private:
  std::shared_ptr<Placement> placement_;
};

/// Puts a key where Spark's HashPartitioner does.
template <class Key>
Partitioner<Key> hash_partitioner(std::size_t partitions) {
  return Partitioner<Key>(
      detail::new_placement(partitions, {function_id<detail::hash_router<Key>>()}));
}

/// Puts a key into the partition `function(key)`. Two are equal if they have the same function,
/// captures and values.
template <class Key, class F, class... Values>
Partitioner<Key> custom_partitioner(Context& context, std::size_t partitions, F function,
                                    const Values&... values) {
  const auto bound = with(function, values...);
  using Bound = std::remove_const_t<decltype(bound)>;
  return Partitioner<Key>(detail::new_placement(
      partitions,
      {function_id<detail::custom_router<Key, Bound>>(), {ship(bound, context.plans())}}));
}

}  // namespace faro

#pragma GCC visibility pop
