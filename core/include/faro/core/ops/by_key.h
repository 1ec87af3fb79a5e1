#pragma once

#include <array>
#include <memory>
#include <string>

#include "faro/core/ops/narrow.h"
#include "faro/core/range_partitioner.h"
#include "faro/shuffle/combine_table.h"
#include "faro/shuffle/kernels.h"
#include "faro/shuffle/sorter.h"

namespace faro {
namespace detail {

template <class Pair>
void compute_write(const Compute& compute, Sink&) {
  compute.write_shuffle(kKernels<Pair>, nullptr);
}

template <class Pair>
void compute_read(const Compute& compute, Sink& out) {
  compute.read_shuffle(0, compute.partition(), type_of<Pair>(), out);
}

/// The pairs that a writer with the function `write` gets from `input`, moved to their places.
template <class Pair>
std::shared_ptr<RddNode> shuffled(Context& context, const std::shared_ptr<RddNode>& input,
                                  const std::string& name,
                                  const std::shared_ptr<Placement>& placement,
                                  Code write = {function_id<compute_write<Pair>>()},
                                  bool combines = false) {
  auto node =
      context.new_node("shuffle", placement->partitions, {function_id<compute_read<Pair>>()});
  node->shuffles = {
      context.new_shuffle(context.new_child(input, name, std::move(write)), placement, combines)};
  node->placement = placement;
  return node;
}

template <class Pair, bool Ascending>
void compute_sort(const Compute& compute, Sink& out) {
  Sorter sorter(kKernels<Pair>, kKeyOrder<Pair, Ascending>, compute.spill_format(type_of<Pair>()),
                compute.scope());
  compute.read(sorter);
  sorter.drain(out);
}

/// Sorts each partition by key.
template <class Pair>
std::shared_ptr<RddNode> sorted(Context& context, const std::shared_ptr<RddNode>& input,
                                const std::string& name, bool ascending) {
  auto node = context.new_child(input, name,
                                {ascending ? function_id<compute_sort<Pair, true>>()
                                           : function_id<compute_sort<Pair, false>>()});
  node->placement = input->placement;
  return node;
}

/// The steps of combining by key. Their arguments are the three functions, in this order.
template <class K, class V, class C, class Create, class MergeValue, class MergeCombined>
struct Combining {
  using Out = std::pair<K, C>;
  using ValueTable = CombineTableOf<K, V, C, Create, MergeValue>;
  using CombinedTable = CombineTableOf<K, C, C, Unchanged, MergeCombined>;

  static std::unique_ptr<CombineTable> value_table(const Compute& compute, std::uint64_t seed) {
    return std::make_unique<ValueTable>(function_of<Create>(compute, 0),
                                        function_of<MergeValue>(compute, 1), seed);
  }
  static std::unique_ptr<CombineTable> combined_table(const Compute& compute, std::uint64_t seed) {
    return std::make_unique<CombinedTable>(Unchanged(), function_of<MergeCombined>(compute, 2),
                                           seed);
  }

  static void write(const Compute& compute, Sink&) {
    compute.write_shuffle(kKernels<Out>, value_table(compute, compute.seed()).get());
  }

  template <bool TakesValues>
  static void combine(const Compute& compute, Sink& out) {
    const Combiner::Spec spec{[&](std::uint64_t seed) {
                                return (TakesValues ? value_table : combined_table)(compute, seed);
                              },
                              [&](std::uint64_t seed) { return combined_table(compute, seed); },
                              CombinedTable::hash_keys,
                              kKernels<Out>,
                              compute.spill_format(type_of<Out>()),
                              compute.seed()};
    Combiner combiner(spec, compute.scope());
    compute.read(combiner);
    combiner.drain(out);
  }

  /// Pairs that lie in their places already are not shuffled.
  static Rdd<Out> apply(const Rdd<std::pair<K, V>>& pairs, const std::string& name,
                        const Partitioner<K>& partitioner, const std::vector<Bytes>& functions) {
    Context& context = pairs.context();
    std::shared_ptr<RddNode> input = pairs.node();
    const auto placement = partitioner.resolve(context, std::array<const RddNode*, 1>{input.get()});
    FunctionId last = function_id<combine<true>>();
    if (!same_placement(input->placement.get(), placement.get())) {
      input =
          shuffled<Out>(context, input, name, placement, {function_id<write>(), functions}, true);
      last = function_id<combine<false>>();
    }
    auto node = context.new_child(input, name, {last, functions});
    node->placement = placement;
    return {context, node};
  }
};

}  // namespace detail

template <class T>
template <class F>
Rdd<T> Rdd<T>::reduce_by_key(F function, const Partitioner<Key>& partitioner) const
  requires KeyValue<T>
{
  return detail::Combining<Key, Mapped, Mapped, Unchanged, F, F>::apply(
      *this, "reduce_by_key", partitioner, {Bytes(), shipped(function), shipped(function)});
}

template <class T>
Rdd<T> Rdd<T>::sort_by_key(bool ascending, std::size_t partitions) const
  requires KeyValue<T>
{
  if (partitions == 0) partitions = num_partitions() > 0 ? num_partitions() : 1;
  const auto ranges = detail::range_placement<T>(*context_, node_, partitions, ascending);
  const auto moved = detail::shuffled<T>(*context_, node_, "sort_by_key", ranges);
  return {*context_, detail::sorted<T>(*context_, moved, "sort_by_key", ascending)};
}

}  // namespace faro
