#include "faro/shuffle/detail/combiner.h"

#include <algorithm>
#include <utility>

#include "faro/shuffle/detail/hash_index.h"
#include "faro/shuffle/detail/record_store.h"

namespace faro {
namespace {

constexpr const char* kPurpose = "keys to combine";
constexpr std::uint64_t kFirstTrial = 64 * kKiB;

// Makes room for a batch. Unless the table must take it, this fails when the budget denies.
bool make_room(CombineTable& table, std::size_t more_keys, Reservation& memory, bool must) {
  const std::size_t capacity = detail::HashIndex::grown(table.capacity(), table.size() + more_keys,
                                                        4 * kMiB / table.slot_size());
  if (capacity > detail::HashIndex::kMaxCapacity && !must) return false;
  const bool grows = capacity != table.capacity();
  const std::size_t after = capacity * table.slot_size() + table.owned_bytes();
  const std::size_t during = after + (grows ? table.capacity() * table.slot_size() : 0);
  if (!reserve_or_spill(memory, during, kPurpose)) {
    if (!must) return false;
    memory.require(during, kPurpose);
  }
  if (grows) {
    table.resize(capacity);
    memory.try_resize(after);
  }
  return true;
}

// Adds some of the pairs, and returns the others.
Batch add_some(CombineTable& table, const Batch& pairs) {
  const std::size_t taken = table.add(pairs);
  return {static_cast<const char*>(pairs.data) + taken * table.pair_size(), pairs.count - taken,
          pairs.backing};
}

}  // namespace

MapCombiner::MapCombiner(CombineTable& table, Sink& out, const TaskScope& scope, bool keeps_order)
    : table_(&table),
      out_(&out),
      budget_(&scope.memory),
      keeps_order_(keeps_order),
      memory_(scope.memory),
      trial_length_(kFirstTrial) {}

void MapCombiner::push(const Batch& batch) {
  if (pairs_to_pass_ > 0) {
    pairs_to_pass_ -= std::min<std::uint64_t>(pairs_to_pass_, batch.count);
    table_->pass(batch, *out_);
    return;
  }
  Reservation copy(*budget_);
  reserve_copy(copy, batch, kPurpose);
  for (Batch rest = batch; rest.count > 0;) {
    if (!make_room(*table_, rest.count, memory_, false)) {
      finish();
      make_room(*table_, rest.count, memory_, true);
    }
    const std::size_t before = table_->size();
    rest = add_some(*table_, rest);
    trial_keys_ += table_->size() - before;
  }
  trial_pairs_ += batch.count;
  if (trial_keys_ >= trial_length_) judge_trial();
}

// A new key costs more than shuffling a pair, so the table is bypassed if most keys were new. Later
// keys may repeat more, so it gets ever longer trials, on about a sixteenth of the pairs.
void MapCombiner::judge_trial() {
  if (4 * trial_keys_ > 3 * trial_pairs_) {
    pairs_to_pass_ = 15 * trial_length_;
    trial_length_ *= 2;
    if (keeps_order_) finish();
  }
  trial_keys_ = 0;
  trial_pairs_ = 0;
}

void MapCombiner::finish() {
  table_->drain(*out_);
  memory_.try_resize(0);
}

Combiner::Combiner(const Spec& spec, const TaskScope& scope, unsigned depth)
    : spec_(&spec),
      scope_(scope),
      depth_(depth),
      memory_(scope.memory),
      table_((depth == 0 ? spec.for_input : spec.for_combined)(seed())) {}

void Combiner::push(const Batch& batch) {
  // Spilling stops at one key, which buckets cannot divide, or at this depth. Then all must fit.
  constexpr unsigned kDeepest = 10;
  Reservation copy(scope_.memory);
  reserve_copy(copy, batch, kPurpose);
  for (Batch rest = batch; rest.count > 0; rest = add_some(*table_, rest)) {
    const bool can_spill = depth_ < kDeepest && (table_->size() > 1 || depth_ < 2);
    if (make_room(*table_, rest.count, memory_, !can_spill || table_->size() == 0)) continue;
    spill();
    make_room(*table_, rest.count, memory_, true);
  }
}

void Combiner::spill() {
  if (!buckets_) {
    buckets_ = std::make_unique<SpillBuckets>(spec_->kernels, spec_->hash_keys, seed(),
                                              spec_->format, scope_);
  }
  table_->drain(*buckets_);
  memory_.try_resize(0);
}

void Combiner::drain(Sink& out) {
  if (!buckets_) {
    table_->drain(out);
    memory_.try_resize(0);
    return;
  }
  spill();
  std::vector<RecordSpill> buckets = std::exchange(buckets_, nullptr)->finish();
  for (; !buckets.empty(); buckets.pop_back()) {
    Combiner deeper(*spec_, scope_, depth_ + 1);
    RecordSpillReader(buckets.back(), spec_->format, scope_).drain(deeper);
    deeper.drain(out);
  }
}

}  // namespace faro
