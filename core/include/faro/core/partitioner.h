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

/// As in Spark: `spark.default.parallelism` if it is set, or else the most that a node has.
std::uint32_t default_partitions(const Context& context, std::span<const RddNode* const> inputs);
/// The inputs' partitioning with the most partitions, unless those are far too few. It may be null.
std::shared_ptr<Partitioning> kept_partitioning(const Context& context,
                                                std::span<const RddNode* const> inputs);
[[noreturn]] void refuse_partition(std::int64_t partition, std::uint32_t partitions);

struct PartitionerAccess;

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
    partitioning_ = detail::new_partitioning(partitions, {function_id<detail::hash_router<Key>>()});
  }
  explicit operator bool() const { return partitioning_ != nullptr; }
  std::uint32_t num_partitions() const { return partitioning_ ? partitioning_->partitions : 0; }
  /// RDDs with equal partitioners are joined without a shuffle.
  friend bool operator==(const Partitioner& a, const Partitioner& b) {
    return a.partitioning_ == b.partitioning_ ||
           same_partitioning(a.partitioning_.get(), b.partitioning_.get());
  }

 private:
  friend struct detail::PartitionerAccess;

  std::shared_ptr<Partitioning> partitioning_;
};

/// Goes between a Partitioner and its untyped form.
struct detail::PartitionerAccess {
  template <class Key>
  static Partitioner<Key> typed(std::shared_ptr<Partitioning> partitioning) {
    Partitioner<Key> partitioner;
    partitioner.partitioning_ = std::move(partitioning);
    return partitioner;
  }
  /// Null if there is no choice.
  template <class Key>
  static const std::shared_ptr<Partitioning>& untyped(const Partitioner<Key>& partitioner) {
    return partitioner.partitioning_;
  }
  /// The choice, or else Spark's default for an operator with these inputs.
  template <class Key>
  static std::shared_ptr<Partitioning> resolve(const Partitioner<Key>& partitioner,
                                               const Context& context,
                                               std::span<const RddNode* const> inputs) {
    if (partitioner) return partitioner.partitioning_;
    if (auto kept = kept_partitioning(context, inputs)) return kept;
    return Partitioner<Key>(default_partitions(context, inputs)).partitioning_;
  }
};

/// Puts a key where Spark's HashPartitioner does.
template <class Key>
Partitioner<Key> hash_partitioner(std::size_t partitions) {
  return detail::PartitionerAccess::typed<Key>(
      detail::new_partitioning(partitions, {function_id<detail::hash_router<Key>>()}));
}

/// Puts a key into the partition `function(key)`. Two are equal if they have the same function,
/// captures and values.
template <class Key, class F, class... Values>
Partitioner<Key> custom_partitioner(Context& context, std::size_t partitions, F function,
                                    const Values&... values) {
  const auto bound = with(function, values...);
  using Bound = std::remove_const_t<decltype(bound)>;
  return detail::PartitionerAccess::typed<Key>(detail::new_partitioning(
      partitions,
      {function_id<detail::custom_router<Key, Bound>>(), {ship(bound, context.plans())}}));
}

}  // namespace faro

#pragma GCC visibility pop
