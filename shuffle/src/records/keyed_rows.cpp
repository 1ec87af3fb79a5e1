#include "faro/shuffle/detail/keyed_rows.h"

#include <algorithm>
#include <numeric>

namespace faro::detail {

void KeyIndex::grow(std::size_t more) {
  const std::size_t capacity = HashIndex::grown(index_.capacity(), size() + more, 32 * kKiB);
  if (capacity != index_.capacity())
    index_ = HashIndex(capacity, size(), [&](std::size_t key) { return hashes_[key]; });
}

void KeyIndex::hash_keys(const PairKernels& kernels, const Batch& pairs, Hashes& hashes) const {
  kernels.hash_keys(pairs, seed_, hashes.data());
  for (std::size_t i = 0; i < pairs.count; ++i) index_.prefetch(hashes[i]);
}

HashIndex::Match KeyIndex::find_exactly(const PairKernels& kernels, std::uint64_t hash,
                                        const void* pair) const {
  bool same = false;
  return index_.find(hash, [&](KeyId key) {
    return hashes_[key] == hash && kernels.equal_keys(&pair, &firsts_[key], 1, &same);
  });
}

inline KeyId KeyIndex::insert(std::uint64_t hash, const void* pair) {
  const auto key = static_cast<KeyId>(size());
  hashes_.push_back(hash);
  firsts_.push_back(pair);
  index_.insert(hash, key);
  return key;
}

bool KeyIndex::verify(const PairKernels& kernels, const Hits& hits, bool* same) const {
  std::array<const void*, kMaxBatch> known;
  for (std::size_t i = 0; i < hits.count; ++i) {
    known[i] = firsts_[hits.keys[i]];
    __builtin_prefetch(known[i]);
  }
  return hits.count == 0 || kernels.equal_keys(hits.pairs.data(), known.data(), hits.count, same);
}

void KeyIndex::add(const PairKernels& kernels, const Batch& pairs, KeyId* keys) {
  grow(pairs.count);
  const std::size_t size = kernels.records.type().size;
  Hashes hashes;
  hash_keys(kernels, pairs, hashes);
  Hits hits;
  for (std::uint32_t i = 0; i < pairs.count; ++i) {
    const auto [key, found] =
        index_.find(hashes[i], [&](KeyId known) { return hashes_[known] == hashes[i]; });
    if (!found) {
      keys[i] = insert(hashes[i], record_at(pairs, size, i));
      continue;
    }
    keys[i] = hits.keys[hits.count] = key;
    hits.pairs[hits.count] = record_at(pairs, size, i);
    hits.positions[hits.count++] = i;
  }

  std::array<bool, kMaxBatch> same;
  if (verify(kernels, hits, same.data())) return;
  for (std::size_t i = 0; i < hits.count; ++i) {
    if (same[i]) continue;
    const std::uint64_t hash = hashes[hits.positions[i]];
    const auto [key, found] = find_exactly(kernels, hash, hits.pairs[i]);
    keys[hits.positions[i]] = found ? key : insert(hash, hits.pairs[i]);
  }
}

void KeyIndex::find(const PairKernels& kernels, const Batch& pairs, Hits& hits) const {
  hits.count = 0;
  if (firsts_.empty()) return;
  const std::size_t size = kernels.records.type().size;
  Hashes hashes;
  hash_keys(kernels, pairs, hashes);
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < pairs.count; ++i) {
    const auto [key, found] = index_.guess(hashes[i]);
    hits.pairs[count] = record_at(pairs, size, i);
    hits.positions[count] = i;
    hits.keys[count] = key;
    count += found ? 1U : 0U;
  }
  hits.count = count;

  std::array<bool, kMaxBatch> same;
  if (verify(kernels, hits, same.data())) return;
  hits.count = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (!same[i]) {
      const auto [key, found] = find_exactly(kernels, hashes[hits.positions[i]], hits.pairs[i]);
      if (!found) continue;
      hits.keys[i] = key;
    }
    hits.pairs[hits.count] = hits.pairs[i];
    hits.positions[hits.count] = hits.positions[i];
    hits.keys[hits.count++] = hits.keys[i];
  }
}

KeyedRows::KeyedRows(std::span<const PairKernels* const> sides, std::uint64_t seed,
                     MemoryBudget& budget)
    : budget_(&budget), memory_(budget), index_(seed) {
  for (const PairKernels* kernels : sides) sides_.emplace_back(*kernels);
}

bool KeyedRows::add(std::size_t side, const Batch& pairs) {
  constexpr std::size_t kMostRows = std::size_t{1} << 30;  // Keys count in 32 bits.
  constexpr const char* kPurpose = "pairs to group or join";
  if (pairs.count == 0) return true;
  Side& to = sides_[side];
  Reservation copy(*budget_);
  reserve_copy(copy, pairs, kPurpose);
  const RecordStore::Kept kept = to.store.add(pairs);
  to.keys.resize(to.store.count());
  index_.add(to.kernels, {kept.records, kept.count}, &to.keys[to.keys.size() - kept.count]);

  // Sorting takes a pointer for each pair, and a group takes room for its values.
  std::size_t bytes = index_.bytes();
  std::size_t rows = 0;
  for (const Side& one : sides_) {
    const std::size_t value_size = one.kernels.records.type().fields[1]->type->size;
    bytes += one.store.bytes() + (one.keys.capacity() + index_.size()) * sizeof(KeyId) +
             one.store.count() * (sizeof(void*) + value_size);
    rows += one.store.count();
  }
  return reserve_or_spill(memory_, bytes, kPurpose) && rows < kMostRows;
}

KeyId KeyedRows::most_frequent_key() const {
  std::vector<std::uint32_t> counts(index_.size());
  for (const Side& side : sides_) {
    for (const KeyId key : side.keys) ++counts[key];
  }
  return static_cast<KeyId>(std::ranges::max_element(counts) - counts.begin());
}

std::size_t KeyedRows::first_side(KeyId key) const {
  std::size_t side = 0;
  while (std::ranges::find(sides_[side].keys, key) == sides_[side].keys.end()) ++side;
  return side;
}

void KeyedRows::replay(std::size_t side, Sink& out) const {
  for (const RecordStore::Kept& kept : sides_[side].store.batches()) out.push(kept.batch());
}

void KeyedRows::sort_by_key() {
  for (Side& side : sides_) {
    // The entry after a key's moves from its start to its end as its pairs are placed.
    side.starts.assign(index_.size() + 2, 0);
    for (const KeyId key : side.keys) ++side.starts[key + 2];
    std::partial_sum(side.starts.begin(), side.starts.end(), side.starts.begin());
    side.sorted.resize(side.keys.size());
    const std::size_t size = side.kernels.records.type().size;
    const KeyId* key = side.keys.data();
    for (const RecordStore::Kept& kept : side.store.batches()) {
      for (std::size_t i = 0; i < kept.count; ++i) {
        side.sorted[side.starts[*key++ + 1]++] = static_cast<char*>(kept.records) + i * size;
      }
    }
  }
}

void PairBuffer::flush() {
  cancel_->check();
  if (count_ == 0) return;
  out_->push((swapped_ ? right_ : left_).data(), (swapped_ ? left_ : right_).data(),
             std::exchange(count_, 0), backing_);
}

}  // namespace faro::detail
