#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

#pragma GCC visibility push(default)

namespace faro {

/// How badly a consumer needs the memory that it asks for.
enum class Need : std::uint8_t {
  optional,  ///< It can spill instead.
  required,  ///< It fails without it.
};

/// Decides who may hold how much memory. It is shared between threads, and allocates nothing.
class MemoryBudget {
 public:
  virtual ~MemoryBudget() = default;
  /// Whether a consumer that holds `held` bytes may take `bytes` more.
  virtual bool reserve(std::size_t bytes, std::size_t held, Need need) = 0;
  virtual void release(std::size_t bytes) noexcept = 0;
};

/// A budget of a fixed size. No consumer may hold more than four times what stays free, so a
/// newcomer always finds room, and consumers that keep growing and spilling end with equal shares.
class FixedBudget final : public MemoryBudget {
 public:
  /// Optional requests share `pool` bytes; required ones may go on up to `limit`.
  FixedBudget(std::size_t pool, std::size_t limit)
      : pool_(pool < limit ? pool : limit), limit_(limit) {}

  bool reserve(std::size_t bytes, std::size_t held, Need need) override;
  void release(std::size_t bytes) noexcept override;
  std::size_t used() const;

 private:
  std::size_t pool_;
  std::size_t limit_;
  mutable std::mutex mutex_;
  std::size_t used_ = 0;
};

/// Counts what one task, writer or reader takes from a budget. Buffers that may outlive their task
/// share it, and may release from any thread. One thread at a time reserves.
class MemoryAccount final : public MemoryBudget {
 public:
  explicit MemoryAccount(std::shared_ptr<MemoryBudget> budget) : budget_(std::move(budget)) {}

  bool reserve(std::size_t bytes, std::size_t held, Need need) override;
  void release(std::size_t bytes) noexcept override;
  /// Gives back all that is held, so that later releases do nothing.
  void close() noexcept { release(SIZE_MAX); }
  std::size_t held() const { return held_; }
  std::size_t peak() const { return peak_; }

 private:
  std::shared_ptr<MemoryBudget> budget_;
  std::atomic<std::size_t> held_ = 0;
  std::atomic<std::size_t> peak_ = 0;
};

/// One consumer's part of a budget, given back on destruction. It belongs to one thread.
class Reservation {
 public:
  explicit Reservation(MemoryBudget& budget) : budget_(&budget) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { budget_->release(size_); }

  std::size_t size() const { return size_; }
  /// Changes the size, unless that is growth that the budget denies.
  bool try_resize(std::size_t size, Need need = Need::optional);
  /// Changes the size, or throws an out_of_memory error that says what the memory was for.
  void require(std::size_t size, const char* purpose);

 private:
  MemoryBudget* budget_;
  std::size_t size_ = 0;
};

}  // namespace faro

#pragma GCC visibility pop
