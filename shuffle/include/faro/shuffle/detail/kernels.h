#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "faro/base/detail/arena.h"
#include "faro/serde/hash.h"
#include "faro/serde/ownership.h"
#include "faro/serde/type_of.h"
#include "faro/shuffle/batch.h"

#pragma GCC visibility push(default)

namespace faro {

/// What untyped code does with a batch of records, beyond what a faro_type offers.
struct RecordKernels {
  const faro_type& (*type)();
  /// Constructs copies in raw memory, with what their views point to copied into `arena`.
  void (*keep)(void* to, const void* from, std::size_t count, Arena& arena);
  /// Assigns copies of the records at some indexes.
  void (*select)(void* to, const void* from, const std::uint32_t* indexes, std::size_t count);
  /// Assigns the contents of as many scattered records as make a batch, and leaves those with any
  /// value.
  Batch (*gather)(void* to, void* const* from, std::size_t count);
  /// A sum over the records and their partitions, so that their order does not matter.
  std::uint64_t (*checksum)(const void* records, const std::uint32_t* partitions,
                            std::size_t count);
};

namespace detail {

template <class T>
void prefetch_views(const T& value) {
  if constexpr (View<T>) {
    __builtin_prefetch(value.data());
    __builtin_prefetch(value.data() + value.size() / 2);
    __builtin_prefetch(value.data() + value.size());
  } else if constexpr (kHasViews<T> && Product<T>) {
    for_each_field(value, [](const auto& field) { prefetch_views(field); });
  }
}

template <class T>
struct Kernels {
  static void keep(void* to, const void* from, std::size_t count, Arena& arena) {
    T* copies = static_cast<T*>(to);
    std::uninitialized_copy_n(static_cast<const T*>(from), count, copies);
    try {
      for (std::size_t i = 0; i < count; ++i) copy_views(copies[i], arena);
    } catch (...) {
      std::destroy_n(copies, count);
      throw;
    }
  }

  static void select(void* to, const void* from, const std::uint32_t* indexes, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      static_cast<T*>(to)[i] = static_cast<const T*>(from)[indexes[i]];
    }
  }

  static Batch gather(void* to, void* const* from, std::size_t count) {
    constexpr std::size_t kAhead = 16;
    T* records = static_cast<T*>(to);
    std::size_t bytes = 0;
    std::size_t i = 0;
    for (; i < count && bytes <= kBatchBytes; ++i) {
      if (i + kAhead < count) __builtin_prefetch(from[i + kAhead]);
      records[i] = std::move(*static_cast<T*>(from[i]));
      prefetch_views(records[i]);
      bytes += outer_bytes(records[i]);
    }
    return {records, i, {}, bytes};
  }

  static std::uint64_t checksum(const void* records, const std::uint32_t* partitions,
                                std::size_t count) {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < count; ++i) {
      sum += faro::hash(static_cast<const T*>(records)[i], (partitions[i] + 1) * kOdd1);
    }
    return sum;
  }
};

}  // namespace detail

template <class T>
inline constexpr RecordKernels kKernels{type_of<T>, detail::Kernels<T>::keep,
                                        detail::Kernels<T>::select, detail::Kernels<T>::gather,
                                        detail::Kernels<T>::checksum};

}  // namespace faro

#pragma GCC visibility pop
