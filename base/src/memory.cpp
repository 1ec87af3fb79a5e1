#include "faro/base/memory.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro {

bool FixedBudget::reserve(std::size_t bytes, std::size_t held, Need need) {
  const std::lock_guard lock(mutex_);
  const std::size_t ceiling = need == Need::required ? limit_ : pool_;
  if (used_ > ceiling || bytes > ceiling - used_) return false;
  if (need == Need::optional && (held + bytes) / 4 > pool_ - used_ - bytes) return false;
  used_ += bytes;
  return true;
}

void FixedBudget::release(std::size_t bytes) noexcept {
  const std::lock_guard lock(mutex_);
  used_ -= bytes;
}

std::size_t FixedBudget::used() const {
  const std::lock_guard lock(mutex_);
  return used_;
}

bool MemoryAccount::reserve(std::size_t bytes, std::size_t held, Need need) {
  if (bytes == 0) return true;
  if (!budget_->reserve(bytes, held, need)) return false;
  peak_ = std::max(peak_.load(), held_ += bytes);
  return true;
}

void MemoryAccount::release(std::size_t bytes) noexcept {
  std::size_t held = held_;
  while (!held_.compare_exchange_weak(held, held - std::min(held, bytes))) {
  }
  if (held > 0 && bytes > 0) budget_->release(std::min(held, bytes));
}

bool Reservation::try_resize(std::size_t size, Need need) {
  if (size > size_ && !budget_->reserve(size - size_, size_, need)) return false;
  if (size < size_) budget_->release(size_ - size);
  size_ = size;
  return true;
}

void Reservation::require(std::size_t size, const char* purpose) {
  if (try_resize(size, Need::required)) return;
  throw Error(ErrorCode::out_of_memory,
              fmt::format("the memory budget has no room for {} of {}; raise "
                          "spark.executor.memory",
                          format_size(size), purpose));
}

}  // namespace faro
