#include "faro/base/detail/arena.h"

#include <algorithm>

namespace faro {

Arena& Arena::operator=(Arena&& other) noexcept {
  blocks_ = std::exchange(other.blocks_, {});
  next_ = std::exchange(other.next_, 0);
  block_ = std::exchange(other.block_, {});
  offset_ = std::exchange(other.offset_, 0);
  passed_ = std::exchange(other.passed_, 0);
  capacity_ = std::exchange(other.capacity_, 0);
  return *this;
}

void Arena::reset() {
  next_ = 0;
  block_ = {};
  offset_ = 0;
  passed_ = 0;
}

void Arena::next_block(std::size_t size) {
  if (next_ == blocks_.size()) blocks_.emplace_back();
  Pages& block = blocks_[next_];
  if (block.size() < size) {
    // Small arenas stay small, and large ones reach the size of a huge page.
    const std::size_t wanted = std::max(size, std::clamp(capacity_, 16 * kKiB, 2 * kMiB));
    const Pages replaced = std::exchange(block, Pages::for_overwrite(wanted));
    capacity_ += wanted - replaced.size();
  }
  passed_ += block_.size();
  block_ = {block.data(), block.size()};
  ++next_;
}

}  // namespace faro
