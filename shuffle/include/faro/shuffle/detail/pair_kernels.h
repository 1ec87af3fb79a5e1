#pragma once

#include "faro/shuffle/detail/kernels.h"
#include "faro/shuffle/detail/sorter.h"
#include "faro/shuffle/detail/spill_buckets.h"

#pragma GCC visibility push(default)

namespace faro::detail {

// The typed steps of joins, groups and zips, whose work is otherwise untyped.

/// A pair starts with its key, so the address of one is that of the other.
struct PairKernels {
  const RecordKernels& records;
  HashKeys hash_keys;
  /// Sets `same[i]` for each two keys, and returns whether all are.
  bool (*equal_keys)(const void* const* a, const void* const* b, std::size_t count, bool* same);
  Order hash_order;
};

template <class Pair>
void hash_pair_keys(const Batch& pairs, std::uint64_t seed, std::uint64_t* hashes) {
  for (const Pair& pair : pairs.as<Pair>()) *hashes++ = faro::hash(pair.first, seed);
}

template <class Key>
bool equal_keys(const void* const* a, const void* const* b, std::size_t count, bool* same) {
  if constexpr (Blob<Key>) {
    for (std::size_t i = 0; i < count; ++i) {
      __builtin_prefetch(bytes_of(*static_cast<const Key*>(b[i])).data());
    }
  }
  bool all = true;
  for (std::size_t i = 0; i < count; ++i) {
    same[i] = faro::equal(*static_cast<const Key*>(a[i]), *static_cast<const Key*>(b[i]));
    all &= same[i];
  }
  return all;
}

template <class Pair>
inline constexpr PairKernels kPairKernels{kKernels<Pair>, hash_pair_keys<Pair>,
                                          equal_keys<typename Pair::first_type>,
                                          kHashOrder<typename Pair::first_type>};

/// Makes a record of each left and right, and pushes them all before it returns.
class Pairing {
 public:
  virtual ~Pairing() = default;
  virtual void push(const void* const* left, const void* const* right, std::size_t count,
                    ByteView backing) = 0;
};

}  // namespace faro::detail

#pragma GCC visibility pop
