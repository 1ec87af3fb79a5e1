#include "faro/base/arena.h"

#include <algorithm>

namespace faro {

void Arena::reset() {
  next_ = 0;
  block_ = {};
  offset_ = 0;
  passed_ = 0;
}

void Arena::next_block(std::size_t size) {
  passed_ += block_.size();
  if (next_ == blocks_.size()) blocks_.emplace_back();
  Pages& block = blocks_[next_];
  if (block.size() < size) {
    // Small arenas stay small, and large ones reach the size of a huge page.
    const std::size_t wanted = std::max(size, std::clamp(capacity_, 16 * kKiB, 2 * kMiB));
    capacity_ += wanted - block.size();
    block = Pages(wanted);
  }
  block_ = {block.data(), block.size()};
  ++next_;
}

}  // namespace faro
