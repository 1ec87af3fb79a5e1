#include "records/prefix_sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace faro {
namespace {

using Entries = std::span<SortEntry>;

constexpr std::size_t kFew = 24;
constexpr int kMostBits = 11;
// Keys that agree for longer than this are left to comparisons, which bounds the recursion.
constexpr std::size_t kDeepest = 32;

template <class Less>
void insertion_sort(Entries entries, Less less) {
  for (std::size_t i = 1; i < entries.size(); ++i) {
    const SortEntry entry = entries[i];
    std::size_t place = i;
    for (; place > 0 && less(entry, entries[place - 1]); --place)
      entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

// Leaves the entries sorted by prefix, but for runs of a few, which one insertion sort then mends.
// The buckets span only the range that the prefixes take, so shared leading bits cost no pass.
void distribute(Entries entries, SortEntry* spare) {
  std::uint64_t low = UINT64_MAX;
  std::uint64_t high = 0;
  for (const SortEntry& entry : entries) {
    low = std::min(low, entry.prefix);
    high = std::max(high, entry.prefix);
  }
  if (low == high) return;
  const int bits = std::min(kMostBits, static_cast<int>(std::bit_width(entries.size())) + 1);
  const int shift = std::max(0, static_cast<int>(std::bit_width(high - low)) - bits);
  const std::size_t buckets = ((high - low) >> shift) + 1;

  std::array<std::uint32_t, 1U << kMostBits> places;  // Only the first `buckets` are cleared.
  std::fill_n(places.data(), buckets, 0);
  for (const SortEntry& entry : entries) ++places[(entry.prefix - low) >> shift];
  std::uint32_t sum = 0;
  std::uint32_t largest = 0;
  for (std::size_t i = 0; i < buckets; ++i) {
    largest = std::max(largest, places[i]);
    sum += std::exchange(places[i], sum);
  }
  for (const SortEntry& entry : entries) spare[places[(entry.prefix - low) >> shift]++] = entry;
  std::memcpy(entries.data(), spare, entries.size_bytes());

  if (largest <= kFew) return;
  for (std::size_t i = 0, start = 0; i < buckets; start = places[i++]) {
    if (places[i] - start > kFew) distribute(entries.subspan(start, places[i] - start), spare);
  }
}

void sort_by_comparing(Entries entries, const Order& order) {
  const auto less = [&](const SortEntry& a, const SortEntry& b) {
    return order.compare(a.record, b.record) < 0;
  };
  if (entries.size() <= kFew) {
    insertion_sort(entries, less);
  } else if (!std::is_sorted(entries.begin(), entries.end(), less)) {
    std::stable_sort(entries.begin(), entries.end(), less);
  }
}

void sort_from(std::size_t depth, Entries entries, SortEntry* spare, const Order& order,
               bool more) {
  if (entries.size() > kFew) distribute(entries, spare);
  insertion_sort(entries,
                 [](const SortEntry& a, const SortEntry& b) { return a.prefix < b.prefix; });

  for (std::size_t first = 0, end = 0; first < entries.size(); first = end) {
    while (end < entries.size() && entries[end].prefix == entries[first].prefix) ++end;
    const Entries tied = entries.subspan(first, end - first);
    if (tied.size() == 1) continue;
    if (more && tied.size() > 4 && depth < kDeepest) {
      const bool deeper = order.prefixes(tied.data(), tied.size(), depth + 1);
      sort_from(depth + 1, tied, spare, order, deeper);
    } else {
      sort_by_comparing(tied, order);
    }
  }
}

}  // namespace

void prefix_sort(std::span<SortEntry> entries, SortEntry* spare, const Order& order, bool more) {
  sort_from(0, entries, spare, order, more);
}

}  // namespace faro
