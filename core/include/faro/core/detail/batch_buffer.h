#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "faro/serde/ownership.h"
#include "faro/shuffle/batch.h"

#pragma GCC visibility push(default)

namespace faro {
namespace detail {

/// Tells the running task, if any, that it has a batch whose bytes no budget counts. It may throw.
void note_large_batch(std::size_t bytes);

}  // namespace detail

/// Gathers records into batches for a sink, and pushes each when it has enough records or bytes.
template <class T>
class BatchBuffer {
 public:
  explicit BatchBuffer(Sink& out)
      : out_(&out),
        first_(std::allocator<T>().allocate(kCapacity)),
        next_(first_),
        built_(first_) {}
  BatchBuffer(const BatchBuffer&) = delete;
  BatchBuffer& operator=(const BatchBuffer&) = delete;
  ~BatchBuffer() {
    if constexpr (kOwns) std::destroy(first_, built_);
    std::allocator<T>().deallocate(first_, kCapacity);
  }

  /// Says where the views of the next records lie. It must be flushed before those bytes go.
  void set_backing(ByteView backing) { backing_ = backing; }
  ByteView backing() const { return backing_; }

  template <class From>
  void add(From&& record) {
    place(std::forward<From>(record));
    if (full()) flush();
  }

  /// The two halves of `add`.
  template <class From>
  T& place(From&& record) {
    if constexpr (kOwns) {
      // Records stay built between batches, so that their memory is used again.
      if (next_ == built_) {
        new (next_) T(std::forward<From>(record));
        ++built_;
      } else {
        *next_ = std::forward<From>(record);
      }
    } else {
      new (next_) T(std::forward<From>(record));
    }
    if constexpr (kCounts) bytes_ += detail::outer_bytes(*next_);
    return *next_++;
  }
  bool full() const { return next_ == first_ + kCapacity || (kCounts && bytes_ > kBatchBytes); }

  void flush() {
    const auto count = static_cast<std::size_t>(std::exchange(next_, first_) - first_);
    const std::size_t bytes = std::exchange(bytes_, 0);
    if (kCounts && bytes > kMiB) detail::note_large_batch(bytes);
    if (count > 0) out_->push({first_, count, backing_, bytes});
    if constexpr (kOwns) {
      if (bytes > kBatchBytes) std::destroy(first_, std::exchange(built_, first_));
    }
  }
  void discard() { next_ = first_; }

 private:
  static constexpr std::size_t kCapacity = batch_capacity(sizeof(T));
  static constexpr bool kOwns = !std::is_trivially_destructible_v<T>;
  static constexpr bool kCounts = detail::kHasOuterBytes<T>;

  Sink* out_;
  T* first_;
  T* next_;
  T* built_;
  std::size_t bytes_ = 0;
  ByteView backing_;
};

}  // namespace faro

#pragma GCC visibility pop
