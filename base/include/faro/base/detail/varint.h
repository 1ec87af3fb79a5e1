#pragma once

#include <cstddef>
#include <cstdint>
#include "faro/base/error.h"

#pragma GCC visibility push(default)

namespace faro {

/// A varint has 7 bits in each byte, the lowest first. A byte's top bit says that another follows.
inline constexpr std::size_t kLongestVarint = 10;

/// Returns the end of what it wrote.
inline std::uint8_t* write_varint(std::uint8_t* out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) *out++ = static_cast<std::uint8_t>(number | 0x80);
  *out++ = static_cast<std::uint8_t>(number);
  return out;
}

template <class NextByte>
std::uint64_t read_varint(NextByte next_byte) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint8_t byte = next_byte();
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
  throw Error(ErrorCode::bad_data, "a varint is too long");
}

}  // namespace faro

#pragma GCC visibility pop
