#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "faro/core/closure.h"
#include "faro/core/context.h"
#include "faro/core/partitioner.h"
#include "faro/core/rdd_node.h"

namespace faro {
namespace detail {

template <class T>
struct PairParts {
  using Key = std::monostate;
  using Value = std::monostate;
};
template <class K, class V>
struct PairParts<std::pair<K, V>> {
  using Key = K;
  using Value = V;
};

}  // namespace detail

/// Records that have a key and a value.
template <class T>
concept KeyValue = detail::kIsA<T, std::pair>;

/// A lazy, partitioned collection, with Spark's operators. A copy is cheap. The operators are
/// defined in ops/, which faro/faro.h includes.
///
/// Functions get each record by const reference, and must be fit to ship: see closure.h. Where an
/// operator takes `values`, they are serialized and follow the function's other arguments. A view
/// in a record lasts for the call, and one that a function returns must point into its argument.
template <class T>
class Rdd {
 public:
  using Record = T;
  using Key = typename detail::PairParts<T>::Key;
  using Mapped = typename detail::PairParts<T>::Value;

  /// The node must push records of type T.
  Rdd(Context& context, std::shared_ptr<RddNode> node)
      : context_(&context), node_(std::move(node)) {}

  Context& context() const { return *context_; }
  const std::shared_ptr<RddNode>& node() const { return node_; }
  std::uint32_t num_partitions() const { return node_->partitions; }

  // Transformations within a partition: ops/narrow.h.

  template <class F, class... Values>
  auto map(F function, const Values&... values) const;
  template <class F, class... Values>
  Rdd filter(F keep, const Values&... values) const;
  /// `function(record, emit)` calls `emit` with each result: see Emit.
  template <class U, class F, class... Values>
  Rdd<U> flat_map(F function, const Values&... values) const;

  // Transformations of pairs by their keys: ops/by_key.h.

  /// `function` must be associative and commutative.
  template <class F>
  Rdd reduce_by_key(F function, const Partitioner<Key>& partitioner = {}) const
    requires KeyValue<T>;
  /// In the order of faro::compare, across partitions. By default there are as many as now.
  Rdd sort_by_key(bool ascending = true, std::size_t partitions = 0) const
    requires KeyValue<T>;

  // Actions: ops/actions.h.

  /// A std::vector<Owned<T>>.
  auto collect() const;
  std::uint64_t count() const;

  // Files: ops/files.h.

  /// Writes a line for each record as Spark prints it, such as `(a,1)`, into `part-00000`, ... and
  /// adds `_SUCCESS`. The folder must not exist, and appears whole or not at all.
  void save_as_text_file(const std::string& folder) const;
  /// The same, with the fields of a pair, tuple or record between separators.
  void save_as_text_file(const std::string& folder, std::string_view separator) const;

 private:
  /// An RDD whose partitions come from the same ones of this, by a ComputeFunction.
  template <class U, auto Function>
  Rdd<U> derive(std::string name, std::vector<Bytes> arguments = {}) const {
    return {*context_, context_->new_child(node_, std::move(name),
                                           {function_id<Function>(), std::move(arguments)})};
  }
  template <class F>
  Bytes shipped(const F& function) const {
    return ship(function, context_->plans());
  }

  Context* context_;
  std::shared_ptr<RddNode> node_;
};

}  // namespace faro
