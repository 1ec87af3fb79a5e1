#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "faro/serde/hash.h"
#include "faro/shuffle/batch.h"
#include "faro/shuffle/detail/kernels.h"
#include "faro/shuffle/detail/record_spill.h"

#pragma GCC visibility push(default)

namespace faro {

/// What is sorted in place of a record.
struct SortEntry {
  std::uint64_t prefix;
  void* record;
};

/// An order of records, as functions for untyped code.
struct Order {
  /// Sets the entries' prefixes as `sort_prefix` does, and returns its `more`.
  bool (*prefixes)(SortEntry* entries, std::size_t count, std::size_t depth);
  int (*compare)(const void* a, const void* b);
};

/// The order of pairs by their keys.
template <class Pair, bool Ascending>
inline constexpr Order kKeyOrder{
    [](SortEntry* entries, std::size_t count, std::size_t depth) {
      bool more = false;
      for (std::size_t i = 0; i < count; ++i) {
        const auto prefix =
            detail::sort_prefix(static_cast<Pair*>(entries[i].record)->first, depth, more);
        entries[i].prefix = Ascending ? prefix : ~prefix;
      }
      return more;
    },
    [](const void* a, const void* b) {
      return faro::compare(static_cast<const Pair*>(Ascending ? a : b)->first,
                           static_cast<const Pair*>(Ascending ? b : a)->first);
    }};

/// An order of pairs in which only equal keys tie, whatever `<` their type has. It goes by their
/// hashes, which are quick to sort. A pair starts with its key, so it serves any type of value.
template <class Key>
inline constexpr Order kHashOrder{[](SortEntry* entries, std::size_t count, std::size_t) {
                                    for (std::size_t i = 0; i < count; ++i)
                                      entries[i].prefix =
                                          faro::hash(*static_cast<const Key*>(entries[i].record));
                                    return false;
                                  },
                                  [](const void* a, const void* b) {
                                    return detail::compare_with<detail::OwnOrders::ignored>(
                                        *static_cast<const Key*>(a), *static_cast<const Key*>(b));
                                  }};

/// Sorts any number of records within a budget. Equal ones keep the order in which they came. It
/// belongs to one thread.
class Sorter final : public Sink {
 public:
  Sorter(const RecordKernels& kernels, Order order, SpillFormat format, const TaskScope& scope);
  ~Sorter() override;

  void push(const Batch& batch) override;
  /// Pushes all records in order. The last call.
  void drain(Sink& out);

 private:
  class [[gnu::visibility("hidden")]] Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace faro

#pragma GCC visibility pop
