#pragma once

#include <algorithm>
#include <cstddef>

#include "faro/base/memory.h"

namespace faro {

/// Memory that is taken from a budget ahead of its use, so that nobody else can get it meanwhile.
/// Only what goes beyond it is asked for later. It belongs to one thread.
class PrepaidBudget final : public MemoryBudget {
 public:
  explicit PrepaidBudget(MemoryBudget& budget) : taken_(budget) {}

  /// Either of these comes before any use.
  bool try_prepay(std::size_t bytes) {
    if (!taken_.try_resize(bytes)) return false;
    prepaid_ = bytes;
    return true;
  }
  void prepay(std::size_t bytes, const char* purpose) {
    taken_.require(bytes, purpose);
    prepaid_ = bytes;
  }

  bool reserve(std::size_t bytes, std::size_t /*held*/, Need need) override {
    if (!taken_.try_resize(std::max(prepaid_, used_ + bytes), need)) return false;
    used_ += bytes;
    return true;
  }
  void release(std::size_t bytes) noexcept override {
    used_ -= bytes;
    taken_.try_resize(std::max(prepaid_, used_));
  }

 private:
  Reservation taken_;
  std::size_t prepaid_ = 0;
  std::size_t used_ = 0;
};

}  // namespace faro
