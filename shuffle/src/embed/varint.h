#pragma once

#include <cstddef>
#include <cstdint>

#include "faro/base/error.h"

/// Numbers in 7 bits a byte, the lowest first. A byte's top bit says that another follows.
namespace faro::guest {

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
  throw Error(ErrorCode::bad_data, "a size in a block is too long");
}

}  // namespace faro::guest
