#include "faro/shuffle/detail/record_store.h"

#include "faro/shuffle/detail/kernels.h"

namespace faro {

RecordStore::RecordStore(const RecordKernels& kernels)
    : kernels_(&kernels), type_(&kernels.type()) {}

RecordStore::Kept RecordStore::add(const Batch& batch) {
  void* records = arena_.allocate(batch.count * type_->size, type_->alignment);
  Kept& kept = batches_.emplace_back(Kept{records, 0, batch.bytes});
  kernels_->keep(records, batch.data, batch.count, arena_);
  kept.count = batch.count;
  count_ += batch.count;
  heap_bytes_ += type_->heap_bytes(type_, records, type_->size, batch.count);
  return kept;
}

std::size_t RecordStore::bytes() const {
  return arena_.capacity() + heap_bytes_ + batches_.capacity() * sizeof(Kept);
}

void RecordStore::clear() {
  for (const Kept& kept : batches_) type_->destroy(type_, kept.records, kept.count);
  batches_ = std::vector<Kept>();
  arena_ = Arena();
  count_ = 0;
  heap_bytes_ = 0;
}

bool reserve_or_spill(Reservation& memory, std::size_t bytes, const char* purpose) {
  constexpr std::size_t kStep = 256 * kKiB;
  if (bytes <= memory.size()) return true;
  const std::size_t rounded = (bytes + kStep - 1) / kStep * kStep;
  if (rounded > kMiB) return memory.try_resize(rounded);
  memory.require(rounded, purpose);
  return true;
}

void reserve_copy(Reservation& memory, const Batch& batch, const char* purpose, std::size_t held) {
  if (is_large(batch) && held + batch.bytes > memory.size())
    memory.require(held + batch.bytes, purpose);
}

}  // namespace faro
