#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "faro/base/bytes.h"

#pragma GCC visibility push(default)

namespace faro {

/// Records of a type that both sides know. They, and what their views point to, last for one call.
struct Batch {
  const void* data = nullptr;
  std::size_t count = 0;
  /// Readable bytes, valid as long as the records, in which most views lie. It may be empty.
  ByteView backing{};
  /// About how many bytes the records own and view, or 0 if that is little. Whoever copies a large
  /// batch reserves the memory first.
  std::size_t bytes = 0;

  template <class T>
  std::span<const T> as() const {
    return {static_cast<const T*>(data), count};
  }
};

/// No batch has more records than this.
inline constexpr std::size_t kMaxBatch = 512;
/// A batch ends with the record that takes its bytes beyond this.
inline constexpr std::size_t kBatchBytes = 256 * kKiB;

/// How many records of this size make a batch that stays in the cache.
constexpr std::size_t batch_capacity(std::size_t record_size) {
  const std::size_t fitting = 32 * kKiB / record_size;
  if (fitting > kMaxBatch) return kMaxBatch;
  return fitting > 0 ? fitting : 1;
}

/// Where records flow to, one call per batch.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void push(const Batch& batch) = 0;
};

/// A sink that calls a function.
template <class Function>
class SinkOf final : public Sink {
 public:
  explicit SinkOf(Function function) : function_(std::move(function)) {}
  void push(const Batch& batch) override { function_(batch); }

 private:
  Function function_;
};

}  // namespace faro

#pragma GCC visibility pop
