#pragma once

#include <cstddef>
#include <vector>

#include "faro/base/detail/arena.h"
#include "faro/base/memory.h"
#include "faro/shuffle/batch.h"

#pragma GCC visibility push(default)

struct faro_type;

namespace faro {

struct RecordKernels;

/// Copies of batches that own what their views point to, and stay in place until `clear`.
class RecordStore {
 public:
  struct Kept {
    void* records;
    std::size_t count;
    std::size_t bytes;

    Batch batch() const { return {records, count, {}, bytes}; }
  };

  explicit RecordStore(const RecordKernels& kernels);
  RecordStore(const RecordStore&) = delete;
  RecordStore& operator=(const RecordStore&) = delete;
  ~RecordStore() { clear(); }

  Kept add(const Batch& batch);
  const std::vector<Kept>& batches() const { return batches_; }
  std::size_t count() const { return count_; }
  /// About how much memory it holds.
  std::size_t bytes() const;
  /// Gives all memory back.
  void clear();

 private:
  const RecordKernels* kernels_;
  const faro_type* type_;
  Arena arena_;
  std::vector<Kept> batches_;
  std::size_t count_ = 0;
  std::size_t heap_bytes_ = 0;
};

/// Grows a reservation to at least `bytes`, in steps, for a consumer that spills if this returns
/// false. The first megabyte is required, so that no consumer spills for ever in tiny parts.
bool reserve_or_spill(Reservation& memory, std::size_t bytes, const char* purpose);

/// Whether a copy of the batch is too large to be made first and counted afterwards.
inline bool is_large(const Batch& batch) { return batch.bytes > kMiB; }
/// Before a large batch is copied, grows a reservation to hold the copy beside `held` bytes.
void reserve_copy(Reservation& memory, const Batch& batch, const char* purpose,
                  std::size_t held = 0);

}  // namespace faro

#pragma GCC visibility pop
