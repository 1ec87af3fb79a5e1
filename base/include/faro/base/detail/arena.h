#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "faro/base/bytes.h"
#include "faro/base/detail/pages.h"

#pragma GCC visibility push(default)

namespace faro {

/// Hands out bytes that stay in place until they are all given up at once.
class Arena {
 public:
  Arena() = default;
  Arena(Arena&& other) noexcept { *this = std::move(other); }
  /// Allocations stay in place, and `other` is left empty.
  Arena& operator=(Arena&& other) noexcept;

  /// `alignment` is a power of two, at most 64.
  std::uint8_t* allocate(std::size_t size, std::size_t alignment = 1) {
    std::size_t start = (offset_ + alignment - 1) & ~(alignment - 1);
    if (start + size > block_.size()) {
      next_block(size);
      start = 0;
    }
    offset_ = start + size;
    return block_.data() + start;
  }

  std::string_view copy(std::string_view text) {
    std::uint8_t* to = allocate(text.size());
    copy_bytes(to, text.data(), text.size());
    return {reinterpret_cast<const char*>(to), text.size()};
  }

  /// The bytes handed out since the last `reset`, with the gaps between them.
  std::size_t used() const { return passed_ + offset_; }
  /// The bytes held from the system.
  std::size_t capacity() const { return capacity_; }
  /// Gives up every allocation and keeps the memory for the next ones.
  void reset();

 private:
  void next_block(std::size_t size);

  std::vector<Pages> blocks_;
  std::size_t next_ = 0;
  MutableByteView block_;
  std::size_t offset_ = 0;
  std::size_t passed_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace faro

#pragma GCC visibility pop
