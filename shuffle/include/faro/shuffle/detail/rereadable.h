#pragma once

#include <optional>

#include "faro/shuffle/detail/keyed_rows.h"
#include "faro/shuffle/detail/record_spill.h"

#pragma GCC visibility push(default)

namespace faro::detail {

/// Records to be read many times, in memory if they fit and otherwise on disk.
class Rereadable final : public Sink {
 public:
  Rereadable(const RecordKernels& kernels, SpillFormat format, const TaskScope& scope,
             const char* purpose);

  void push(const Batch& batch) override;
  /// Comes between the last `push` and the first `pair_with`.
  void finish();

  bool on_disk() const { return spill_.has_value(); }
  /// Pairs each of `lefts` with each record, in one pass. Several lefts take turns by the batch. A
  /// left may be null.
  void pair_with(std::span<const void* const> lefts, PairBuffer& pairs) const;

 private:
  SpillFormat format_;
  TaskScope scope_;
  const faro_type& type_;
  const char* purpose_;
  Reservation memory_;
  RecordStore store_;
  std::optional<RecordSpillWriter> writer_;
  std::optional<RecordSpill> spill_;
};

}  // namespace faro::detail

#pragma GCC visibility pop
