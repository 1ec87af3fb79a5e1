#include "faro/shuffle/detail/rereadable.h"

namespace faro::detail {

Rereadable::Rereadable(const RecordKernels& kernels, SpillFormat format, const TaskScope& scope,
                       const char* purpose)
    : format_(std::move(format)),
      scope_(scope),
      type_(kernels.type()),
      purpose_(purpose),
      memory_(scope.memory),
      store_(kernels) {}

void Rereadable::push(const Batch& batch) {
  if (writer_) return writer_->push(batch);
  Reservation copy(scope_.memory);
  reserve_copy(copy, batch, purpose_);
  store_.add(batch);
  if (reserve_or_spill(memory_, store_.bytes(), purpose_)) return;
  // One record would be read back whole for each pass, which saves nothing.
  if (store_.count() == 1) return memory_.require(store_.bytes(), purpose_);
  writer_.emplace(format_, scope_);
  for (const RecordStore::Kept& kept : store_.batches()) writer_->push(kept.batch());
  store_.clear();
  memory_.try_resize(0);
}

void Rereadable::finish() {
  if (writer_) spill_ = writer_->finish();
  writer_.reset();
}

void Rereadable::pair_with(std::span<const void* const> lefts, PairBuffer& pairs) const {
  SinkOf with_lefts([&](const Batch& rights) {
    for (const void* left : lefts) {
      for (std::size_t i = 0; i < rights.count; ++i)
        pairs.add(left, record_at(rights, type_.size, i));
    }
    if (spill_) pairs.flush();
  });
  if (spill_) RecordSpillReader(*spill_, format_, scope_).drain(with_lefts);
  for (const RecordStore::Kept& kept : store_.batches()) with_lefts.push(kept.batch());
}

}  // namespace faro::detail
