#pragma once

#include <cstddef>

#include "faro/base/memory.h"

namespace faro::net {

/// The bytes that a fetch may have in flight, as reserved from a budget.
class Window {
 public:
  Window(MemoryBudget& budget, std::size_t limit) : reservation_(budget), limit_(limit) {}

  /// Grows towards room for `demand` bytes. Throws if the budget denies even the minimum.
  void fit(double demand);
  void release() { reservation_.try_resize(0); }

  std::size_t size() const { return reservation_.size(); }
  /// The part that is kept for the bytes that the reader needs next, which others must not block.
  std::size_t spare() const;
  /// The most for one pull.
  std::size_t chunk() const;
  /// The most for a pull of several blocks, which may lie far ahead, while `peers` share the
  /// window.
  std::size_t batch(std::size_t peers) const;

 private:
  Reservation reservation_;
  std::size_t limit_;
  bool ample_ = false;  // Whether all that is left of the fetch fits.
  int pause_ = 0;       // Calls of `fit` to skip after the budget denied more.
};

}  // namespace faro::net
