#pragma once

#include <unistd.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "faro/base/bytes.h"
#include "faro/base/memory.h"
#include "faro/shuffle/embed.h"

namespace faro::guest {

/// Budgets that answer the denial of what is required with an error in the host's terms.
std::shared_ptr<MemoryBudget> hook_budget(const faro_memory* hooks);
std::shared_ptr<MemoryBudget> limited_budget(std::size_t limit);

/// What one writer or reader has taken from a budget. Buffers that outlive a reader share it.
class Account final : public MemoryBudget {
 public:
  explicit Account(std::shared_ptr<MemoryBudget> budget) : budget_(std::move(budget)) {}

  bool reserve(std::size_t bytes, std::size_t held, Need need) override;
  void release(std::size_t bytes) noexcept override;
  std::size_t held() const { return held_; }
  std::size_t peak() const { return peak_; }

 private:
  std::shared_ptr<MemoryBudget> budget_;
  pid_t process_ = getpid();
  std::atomic<std::size_t> held_ = 0;
  std::atomic<std::size_t> peak_ = 0;
};

/// Like a Buffer, but aligned and padded to 64 bytes, and reserved before it grows.
class HeldBuffer {
 public:
  explicit HeldBuffer(std::shared_ptr<MemoryBudget> budget)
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

}  // namespace faro::guest
