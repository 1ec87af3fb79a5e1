#pragma once

#include <cstddef>
#include <cstdint>

#include "faro/serde/detail/jvm/stream.h"

namespace faro::jvm {

/// Up to eight bytes that never change.
class Fixed {
 public:
  void add(std::uint8_t byte) {
    word_ |= std::uint64_t{byte} << (8 * size_);
    mask_ |= std::uint64_t{0xff} << (8 * size_++);
  }

  /// It may touch eight bytes.
  std::uint8_t* put(std::uint8_t* at) const {
    store_le(at, word_);
    return at + size_;
  }
  /// False if other bytes are there.
  [[gnu::always_inline]] bool skip(Cursor& in) const {
    if (in.left() >= sizeof word_) [[likely]] {
      const auto found = load_le<std::uint64_t>(in.at);
      in.at += size_;
      return (found & mask_) == word_;
    }
    for (std::size_t i = 0; i < size_; ++i) {
      if (in.byte() != static_cast<std::uint8_t>(word_ >> (8 * i))) return false;
    }
    return true;
  }

 private:
  std::uint64_t word_ = 0;
  std::uint64_t mask_ = 0;
  std::size_t size_ = 0;
};

}  // namespace faro::jvm
