#pragma once

#include <atomic>

#include "faro/base/error.h"

#pragma GCC visibility push(default)

namespace faro {

/// Asks work on another thread to stop. That work calls `check` between batches and while it waits.
class CancelFlag {
 public:
  void cancel() noexcept { cancelled_.store(true, std::memory_order_relaxed); }
  bool cancelled() const noexcept { return cancelled_.load(std::memory_order_relaxed); }
  void check() const {
    if (cancelled()) throw Error(ErrorCode::cancelled, "cancelled");
  }

 private:
  std::atomic<bool> cancelled_ = false;
};

}  // namespace faro

#pragma GCC visibility pop
