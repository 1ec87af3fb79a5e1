#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "faro/serde/objects.h"
#include "faro/shuffle/detail/record_spill.h"

#pragma GCC visibility push(default)

namespace faro {

struct RecordKernels;

/// Gives a hash of each record's key. Equal keys have equal hashes under one seed.
using HashKeys = void (*)(const Batch& records, std::uint64_t seed, std::uint64_t* hashes);

/// Spills records into a fixed number of buckets by the hashes of their keys, so that each bucket
/// can be worked on alone. Records keep their order in a bucket.
class SpillBuckets final : public Sink {
 public:
  static constexpr std::size_t kCount = 16;

  SpillBuckets(const RecordKernels& kernels, HashKeys hash_keys, std::uint64_t seed,
               const SpillFormat& format, const TaskScope& scope);

  void push(const Batch& batch) override;
  /// All `kCount` of them, some perhaps empty. The last call.
  std::vector<RecordSpill> finish();

 private:
  const RecordKernels* kernels_;
  HashKeys hash_keys_;
  std::uint64_t seed_;
  Objects selected_;
  std::vector<std::unique_ptr<RecordSpillWriter>> writers_;
};

}  // namespace faro

#pragma GCC visibility pop
