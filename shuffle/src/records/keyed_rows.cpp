#include "faro/shuffle/detail/keyed_rows.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace faro::detail {

// The table is at most half full. While it is small, it grows in fewer and larger steps.
void KeyIndex::grow(std::size_t more) {
  const std::size_t old_slots = table_.size() / sizeof(Slot);
  std::size_t slots = std::max<std::size_t>(old_slots, 64);
  while (2 * (size() + more) > slots) slots *= slots < 64 * kKiB ? 4U : 2U;
  if (slots == old_slots) return;
  const Pages old = std::exchange(table_, Pages(slots * sizeof(Slot)));
  mask_ = slots - 1;
  shift_ = 32 - std::countr_zero(slots);
  Slot* const table = table_.as<Slot>();
  for (const Slot& slot : std::span(old.as<Slot>(), old_slots)) {
    if (slot.tag == 0) continue;
    std::size_t at = slot.tag >> shift_;
    while (table[at].tag != 0) at = (at + 1) & mask_;
    table[at] = slot;
  }
}

void KeyIndex::make_tags(const PairKernels& kernels, const Batch& pairs, Tags& tags) const {
  std::array<std::uint64_t, kMaxBatch> hashes;
  kernels.hash_keys(pairs, seed_, hashes.data());
  for (std::size_t i = 0; i < pairs.count; ++i) {
    tags[i] = static_cast<std::uint32_t>(hashes[i] >> 32) | 1;
    __builtin_prefetch(table_.as<Slot>() + (tags[i] >> shift_));
  }
}

// The next slot that is empty or has the tag. One test covers both, since a branch between them
// would be unpredictable.
inline KeyIndex::Slot* KeyIndex::first_like(std::uint32_t tag, std::size_t from) const {
  Slot* const table = table_.as<Slot>();
  while (std::uint64_t{table[from].tag} * (table[from].tag ^ tag) != 0) from = (from + 1) & mask_;
  return table + from;
}

KeyIndex::Slot* KeyIndex::exact_slot(const PairKernels& kernels, std::uint32_t tag,
                                     const void* pair) const {
  bool same = false;
  Slot* slot = first_like(tag, tag >> shift_);
  while (slot->tag != 0 && !kernels.equal_keys(&pair, &firsts_[slot->key], 1, &same)) {
    slot = first_like(tag, (static_cast<std::size_t>(slot - table_.as<Slot>()) + 1) & mask_);
  }
  return slot;
}

inline KeyId KeyIndex::fill(Slot& slot, std::uint32_t tag, const void* pair) {
  firsts_.push_back(pair);
  slot = {tag, static_cast<KeyId>(firsts_.size() - 1)};
  return slot.key;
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
  Tags tags;
  make_tags(kernels, pairs, tags);
  Hits hits;
  for (std::uint32_t i = 0; i < pairs.count; ++i) {
    Slot& slot = *first_like(tags[i], tags[i] >> shift_);
    if (slot.tag == 0) {
      keys[i] = fill(slot, tags[i], record_at(pairs, size, i));
      continue;
    }
    keys[i] = hits.keys[hits.count] = slot.key;
    hits.pairs[hits.count] = record_at(pairs, size, i);
    hits.positions[hits.count++] = i;
  }

  std::array<bool, kMaxBatch> same;
  if (verify(kernels, hits, same.data())) return;
  for (std::size_t i = 0; i < hits.count; ++i) {
    if (same[i]) continue;
    const std::uint32_t tag = tags[hits.positions[i]];
    Slot& slot = *exact_slot(kernels, tag, hits.pairs[i]);
    keys[hits.positions[i]] = slot.tag == 0 ? fill(slot, tag, hits.pairs[i]) : slot.key;
  }
}

void KeyIndex::find(const PairKernels& kernels, const Batch& pairs, Hits& hits) const {
  hits.count = 0;
  if (firsts_.empty()) return;
  const std::size_t size = kernels.records.type().size;
  Tags tags;
  make_tags(kernels, pairs, tags);
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < pairs.count; ++i) {
    const Slot slot = *first_like(tags[i], tags[i] >> shift_);
    hits.pairs[count] = record_at(pairs, size, i);
    hits.positions[count] = i;
    hits.keys[count] = slot.key;
    count += slot.tag & 1;
  }
  hits.count = count;

  std::array<bool, kMaxBatch> same;
  if (verify(kernels, hits, same.data())) return;
  hits.count = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (!same[i]) {
      const Slot slot = *exact_slot(kernels, tags[hits.positions[i]], hits.pairs[i]);
      if (slot.tag == 0) continue;
      hits.keys[i] = slot.key;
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
  constexpr std::size_t kMostRows = std::size_t{1} << 30;  // Keys and slots count in 32 bits.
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
