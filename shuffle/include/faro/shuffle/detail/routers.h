#pragma once

#include <cstdint>
#include <vector>

#include "faro/serde/order.h"
#include "faro/shuffle/detail/record_shuffle.h"
#include "faro/shuffle/java_hash.h"

#pragma GCC visibility push(default)

namespace faro {

/// Routes by a function from a key to its partition.
template <class Key, class Function>
class RouterOf final : public KeyRouter {
 public:
  explicit RouterOf(Function function) : function_(std::move(function)) {}

  void route(const void* keys, std::size_t stride, std::size_t count,
             std::uint32_t* partitions) override {
    for (std::size_t i = 0; i < count; ++i) {
      partitions[i] =
          function_(*reinterpret_cast<const Key*>(static_cast<const char*>(keys) + i * stride));
    }
  }

 private:
  Function function_;
};

/// Puts a key where Spark's HashPartitioner does.
struct HashPartition {
  std::uint32_t partitions;

  template <class Key>
  std::uint32_t operator()(const Key& key) const {
    const auto count = static_cast<std::int32_t>(partitions);
    const std::int32_t rest = java_hash(key) % count;
    return static_cast<std::uint32_t>(rest + (count & rest >> 31));
  }
};

/// Puts a key into the first range whose upper bound is not below it.
template <class Key>
class RangePartition {
 public:
  /// The bounds are sorted, and one fewer than the partitions at most. Their views must last.
  RangePartition(std::vector<Key> bounds, std::uint32_t partitions, bool ascending)
      : bounds_(std::move(bounds)), last_(partitions - 1), ascending_(ascending) {
    for (const Key& bound : bounds_) prefixes_.push_back(prefix_of(bound));
    prefixes_.push_back(UINT64_MAX);
  }

  std::uint32_t operator()(const Key& key) const {
    // A binary search with conditional moves, since its branches would be unpredictable.
    const std::uint64_t prefix = prefix_of(key);
    std::size_t range = 0;
    for (std::size_t left = prefixes_.size(); left > 1;) {
      const std::size_t half = left / 2;
      range += half & -static_cast<std::size_t>(prefixes_[range + half - 1] < prefix);
      left -= half;
    }
    if (prefixes_[range] == prefix) [[unlikely]] {
      range = search_keys(key, range);
    }
    return ascending_ ? static_cast<std::uint32_t>(range)
                      : last_ - static_cast<std::uint32_t>(range);
  }

 private:
  static std::uint64_t prefix_of(const Key& key) {
    bool more = false;
    return detail::sort_prefix(key, 0, more);
  }

  std::size_t search_keys(const Key& key, std::size_t low) const {
    for (std::size_t high = bounds_.size(); low < high;) {
      const std::size_t middle = (low + high) / 2;
      if (faro::compare<Key>(bounds_[middle], key) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  std::vector<Key> bounds_;
  std::vector<std::uint64_t> prefixes_;
  std::uint32_t last_;
  bool ascending_;
};

}  // namespace faro

#pragma GCC visibility pop
