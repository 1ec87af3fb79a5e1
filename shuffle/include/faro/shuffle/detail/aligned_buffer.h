#pragma once

#include <algorithm>
#include <memory>

#include "faro/base/bytes.h"
#include "faro/base/memory.h"

#pragma GCC visibility push(default)

namespace faro {

/// Like a Buffer, but aligned and padded to 64 bytes, and reserved before it grows.
class AlignedBuffer {
 public:
  explicit AlignedBuffer(std::shared_ptr<MemoryBudget> budget)
      : budget_(std::move(budget)), memory_(*budget_) {}

  std::uint8_t* data() const { return data_.get(); }
  std::size_t size() const { return size_; }
  ByteView view() const { return {data(), size_}; }
  /// Room for `count` more of `T`, which are not initialized.
  template <class T = std::uint8_t>
  T* extend(std::size_t count) {
    const std::size_t bytes = count * sizeof(T);
    if (!data_ || memory_.size() - size_ < bytes) grow(size_ + std::max(size_, bytes));
    size_ += bytes;
    return reinterpret_cast<T*>(data() + size_ - bytes);
  }
  /// `size` is at most `size()`.
  void truncate(std::size_t size) { size_ = size; }
  /// Empties it, and gives its memory back if that is more than `keep`.
  void reset(std::size_t keep);

 private:
  struct Free {
    void operator()(std::uint8_t* data) const;
  };
  void grow(std::size_t capacity);

  std::shared_ptr<MemoryBudget> budget_;
  Reservation memory_;  // Its size is the capacity.
  std::unique_ptr<std::uint8_t, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace faro

#pragma GCC visibility pop
