#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "faro/base/detail/pages.h"

#pragma GCC visibility push(default)

namespace faro::detail {

/// Finds the numbers of keys, which lie elsewhere, by their hashes. It is small enough to stay in a
/// cache that the keys outgrow, and a lookup nearly always reads one bucket and takes no branch.
class HashIndex {
 public:
  static constexpr std::size_t kBytesPerKey = 8;
  static constexpr std::size_t kMaxCapacity = std::size_t{1} << 31;

  struct Match {
    std::uint32_t number;  ///< If none was found, it is 0 or any other that is there.
    bool found;
  };

  /// What `capacity` grows to for `keys`. Below `small`, it takes fewer and larger steps.
  static std::size_t grown(std::size_t capacity, std::size_t keys, std::size_t small) {
    capacity = std::max<std::size_t>(capacity, 32);
    while (keys > capacity) capacity *= capacity < small ? 4U : 2U;
    return capacity;
  }

  HashIndex() = default;
  /// Holds the numbers below `count`, and has room for `capacity`, a power of two from 8 on.
  template <class HashOf>
  HashIndex(std::size_t capacity, std::size_t count, HashOf hash_of)
      : memory_(capacity * kBytesPerKey), shift_(64 - std::countr_zero(buckets())) {
    std::array<std::uint64_t, 64> hashes;
    for (std::size_t first = 0; first < count; first += hashes.size()) {
      const std::size_t size = std::min(hashes.size(), count - first);
      for (std::size_t i = 0; i < size; ++i) prefetch(hashes[i] = hash_of(first + i));
      for (std::size_t i = 0; i < size; ++i) insert(hashes[i], first + i);
    }
  }

  std::size_t capacity() const { return memory_.size() / kBytesPerKey; }
  void prefetch(std::uint64_t hash) const { __builtin_prefetch(home(hash), 0, 2); }

  /// The first number that may be the key's. About one in a hundred is another's.
  Match guess(std::uint64_t hash) const {
    // One test, since whether a tag is alike would be unpredictable.
    if (home(hash)->passed_on(hash) > home(hash)->like(hash)) [[unlikely]] {
      return find(hash, [](std::uint32_t) { return true; });
    }
    return guess_at_home(hash);
  }

  /// The same, but it misses the few keys for which their own bucket had no room.
  Match guess_at_home(std::uint64_t hash) const {
    const std::uint64_t like = home(hash)->like(hash);
    return {home(hash)->first(like | std::uint64_t{1} << (8 * kPlaces - 1)), like != 0};
  }

  template <class IsKey>
  Match find(std::uint64_t hash, IsKey is_key) const {
    for (const Bucket* bucket = home(hash);; bucket = after(bucket)) {
      for (std::uint64_t like = bucket->like(hash); like != 0; like &= like - 1) {
        if (is_key(bucket->first(like))) return {bucket->first(like), true};
      }
      if (bucket->passed_on(hash) == 0) return {0, false};
    }
  }

  void insert(std::uint64_t hash, std::size_t number) {
    Bucket* bucket = home(hash);
    for (; bucket->count() == kPlaces; bucket = after(bucket))
      bucket->marks |= std::uint64_t{1} << passed_bit(hash);
    bucket->numbers[bucket->count()] = static_cast<std::uint32_t>(number);
    bucket->marks += (tag(hash) << 8 * bucket->count()) + (std::uint64_t{1} << 56);
  }

 private:
  static constexpr std::size_t kPlaces = 6;

  // The top bits of a hash choose the bucket.
  static std::uint64_t tag(std::uint64_t hash) {
    return std::max<std::uint64_t>(hash >> 16 & 0xff, 1);
  }
  static std::uint64_t passed_bit(std::uint64_t hash) { return 8 * kPlaces + (hash >> 24 & 7); }

  struct Bucket {
    /// The top bit of each byte that has the hash's tag, and rarely of a later one.
    std::uint64_t like(std::uint64_t hash) const {
      constexpr std::uint64_t kOnes = 0x010101010101;
      const std::uint64_t unlike = marks ^ tag(hash) * kOnes;
      return (unlike - kOnes) & ~unlike & kOnes << 7;
    }
    std::uint32_t first(std::uint64_t like) const {
      return numbers[static_cast<unsigned>(std::countr_zero(like)) / 8];
    }
    std::uint64_t passed_on(std::uint64_t hash) const { return marks >> passed_bit(hash) & 1; }
    std::size_t count() const { return marks >> 56; }

    /// A byte for each place's tag, one that shows which hashes went on to the next bucket, and the
    /// count.
    std::uint64_t marks;
    std::array<std::uint32_t, kPlaces> numbers;
  };

  std::size_t buckets() const { return memory_.size() / sizeof(Bucket); }
  Bucket* home(std::uint64_t hash) const { return memory_.as<Bucket>() + (hash >> shift_); }
  Bucket* after(const Bucket* bucket) const {
    const auto next = static_cast<std::size_t>(bucket + 1 - memory_.as<Bucket>());
    return memory_.as<Bucket>() + (next & (buckets() - 1));
  }

  Pages memory_;
  int shift_ = 0;
};

}  // namespace faro::detail

#pragma GCC visibility pop
