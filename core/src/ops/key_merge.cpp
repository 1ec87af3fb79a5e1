#include "ops/key_merge.h"

#include <deque>
#include <vector>

#include "faro/core/detail/batch_puller.h"
#include "faro/shuffle/detail/keyed_rows.h"

namespace faro::detail {
namespace {

/// A position in the sorted pairs of one parent.
class KeyCursor {
 public:
  KeyCursor(const Compute& compute, std::size_t parent, const PairKernels& kernels, bool copies)
      : kernels_(kernels),
        size_(kernels.records.type().size),
        puller_(compute, [&compute, parent, &kernels, copies](Sink& out) {
          // Besides time, that spares groups on disk from being serialized.
          if (!copies && detail::is_sorted_by_hash(compute, parent))
            return compute.read(parent, compute.partition(), out);
          Sorter sorter(kernels.records, kernels.hash_order,
                        detail::spill_format(compute, kernels.records.type()), compute.scope());
          compute.read(parent, compute.partition(), sorter);
          sorter.drain(out);
        }) {
    pull();
  }

  bool ended() const { return entries_.empty(); }
  const SortEntry& head() const { return entries_[next_]; }
  bool is_before(const KeyCursor& other) const {
    if (ended() || other.ended()) return !ended();
    if (head().prefix != other.head().prefix) return head().prefix < other.head().prefix;
    return kernels_.hash_order.compare(head().record, other.head().record) < 0;
  }

  /// The next pairs that have the key, as far as this batch goes.
  Batch run_of(const SortEntry& key) const {
    std::size_t end = next_;
    while (end < entries_.size() && entries_[end].prefix == key.prefix &&
           (entries_[end].record == key.record ||
            kernels_.hash_order.compare(entries_[end].record, key.record) == 0)) {
      ++end;
    }
    return end == next_ ? Batch() : Batch{head().record, end - next_, {}, bytes_};
  }
  bool ends_batch(const Batch& run) const {
    return run.count > 0 && next_ + run.count == entries_.size();
  }
  /// If the run ends the batch, all pairs of that batch go.
  void skip(const Batch& run) {
    if (ends_batch(run)) return pull();
    next_ += run.count;
  }

  const RecordKernels& records() const { return kernels_.records; }

 private:
  void pull() {
    const Batch batch = puller_.next();
    entries_.resize(batch.count);
    for (std::size_t i = 0; i < batch.count; ++i)
      entries_[i].record = const_cast<void*>(record_at(batch, size_, i));
    kernels_.hash_order.prefixes(entries_.data(), entries_.size(), 0);
    bytes_ = batch.bytes;
    next_ = 0;
  }

  const PairKernels& kernels_;
  std::size_t size_;
  BatchPuller puller_;
  std::vector<SortEntry> entries_;
  std::size_t bytes_ = 0;
  std::size_t next_ = 0;
};

void visit_long_key(std::deque<KeyCursor>& cursors, const KeyCursor& first, KeyVisitor& visitor) {
  RecordStore copy(first.records());
  const SortEntry key{first.head().prefix, copy.add({first.head().record, 1}).records};
  visitor.flush();
  visitor.visit_long([&](std::size_t side, Sink& out) {
    KeyCursor& cursor = cursors[side];
    for (Batch run = cursor.run_of(key); run.count > 0; run = cursor.run_of(key)) {
      out.push(run);
      cursor.skip(run);
    }
  });
}

}  // namespace

void merge_by_key(const Compute& compute, std::span<const PairKernels* const> parents,
                  KeyVisitor& visitor) {
  std::deque<KeyCursor> cursors;
  for (const PairKernels* kernels : parents)
    cursors.emplace_back(compute, cursors.size(), *kernels, visitor.takes_pairs());
  std::vector<Batch> runs(parents.size());
  // The last key ends a batch, so nothing is left to flush after it.
  while (true) {
    const KeyCursor* first = &cursors.front();
    for (const KeyCursor& cursor : cursors) {
      if (&cursor != first && cursor.is_before(*first)) first = &cursor;
    }
    if (first->ended()) return;
    bool may_go_on = false;
    for (std::size_t side = 0; side < runs.size(); ++side) {
      runs[side] = cursors[side].run_of(first->head());
      may_go_on |= cursors[side].ends_batch(runs[side]);
    }
    if (may_go_on) {
      visit_long_key(cursors, *first, visitor);
      continue;
    }
    visitor.visit(runs);
    for (std::size_t side = 0; side < runs.size(); ++side) cursors[side].skip(runs[side]);
  }
}

}  // namespace faro::detail
