#include "faro/shuffle/detail/spill_buckets.h"

#include <algorithm>
#include <array>

#include "faro/shuffle/detail/kernels.h"
#include "faro/shuffle/detail/record_store.h"
#include "records/reused_records.h"

namespace faro {

SpillBuckets::SpillBuckets(const RecordKernels& kernels, HashKeys hash_keys, std::uint64_t seed,
                           const SpillFormat& format, const TaskScope& scope)
    : kernels_(&kernels),
      hash_keys_(hash_keys),
      seed_(detail::mix(seed, 2)),
      selected_(kernels.type(), batch_capacity(kernels.type().size)) {
  for (std::size_t i = 0; i < kCount; ++i) {
    writers_.push_back(std::make_unique<RecordSpillWriter>(format, scope));
  }
}

void SpillBuckets::push(const Batch& batch) {
  const faro_type& type = kernels_->type();
  std::array<std::uint64_t, kMaxBatch> hashes;
  hash_keys_(batch, seed_, hashes.data());
  const auto bucket_of = [&](std::size_t i) { return (hashes[i] >> 32) % kCount; };
  if (is_large(batch)) {  // It goes record by record, which takes no copy.
    for (std::size_t i = 0; i < batch.count; ++i) {
      const void* record = static_cast<const char*>(batch.data) + i * type.size;
      writers_[bucket_of(i)]->push({record, 1, batch.backing});
    }
    return;
  }
  std::array<std::array<std::uint32_t, kMaxBatch>, kCount> indexes;
  std::array<std::size_t, kCount> counts{};
  for (std::uint32_t i = 0; i < batch.count; ++i) {
    const std::size_t bucket = bucket_of(i);
    indexes[bucket][counts[bucket]++] = i;
  }
  for (std::size_t bucket = 0; bucket < kCount; ++bucket) {
    for (std::size_t done = 0; done < counts[bucket]; done += selected_.size()) {
      const std::size_t count = std::min(selected_.size(), counts[bucket] - done);
      kernels_->select(selected_.data(), batch.data, indexes[bucket].data() + done, count);
      writers_[bucket]->push({selected_.data(), count, batch.backing});
      trim_records(selected_, type, count);
    }
  }
}

std::vector<RecordSpill> SpillBuckets::finish() {
  std::vector<RecordSpill> buckets;
  buckets.reserve(kCount);
  for (const auto& writer : writers_) buckets.push_back(writer->finish());
  writers_.clear();
  return buckets;
}

}  // namespace faro
