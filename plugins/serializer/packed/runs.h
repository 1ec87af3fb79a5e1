#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "faro/base/bytes.h"
#include "layout.h"

/// Lengths, and the runs of bytes that follow them.
namespace faro::packed {

inline constexpr std::size_t kMaxLengthSize = 8;

inline std::uint8_t* put_length(std::uint8_t* out, std::size_t length) {
  for (; length >= 0x80; length >>= 7) *out++ = static_cast<std::uint8_t>(length | 0x80);
  *out = static_cast<std::uint8_t>(length);
  return out + 1;
}

struct Length {
  std::size_t value = 0;
  std::size_t size = 0;  ///< 0 if it is cut short.
};

/// Throws for a length that `put_length` cannot have written.
Length get_length(const std::uint8_t* in, std::size_t available);

/// Copies 1 to 16 bytes without a branch, since the lengths of words cannot be predicted. It reads
/// no other byte, but writes at least 4.
inline void copy_short(std::uint8_t* out, const std::uint8_t* in, std::size_t size) {
  static constexpr std::uint8_t kSpare[4] = {};
  // Compilers turn a conditional expression here into a branch.
  const std::uintptr_t wide = 0 - std::uintptr_t{size >= 4};
  const auto* words =
      std::bit_cast<const std::uint8_t*>((std::bit_cast<std::uintptr_t>(in) & wide) |
                                         (std::bit_cast<std::uintptr_t>(&kSpare) & ~wide));
  const std::size_t last = (size - 4) & wide;
  const std::size_t inner = (size >> 3) << 2;
  // Below 4 bytes, these are all of them, and the last store wins.
  const std::uint32_t few = in[0] | unsigned{in[size / 2]} << 8 | unsigned{in[size - 1]} << 16;
  const std::array word{load_le<std::uint32_t>(words), load_le<std::uint32_t>(words + inner),
                        load_le<std::uint32_t>(words + last - inner),
                        load_le<std::uint32_t>(words + last)};
  store_le(out, word[0]);
  store_le(out + inner, word[1]);
  store_le(out + last - inner, word[2]);
  store_le(out + last, static_cast<std::uint32_t>(word[3] | (few & ~wide)));
}

/// Needs room for the items and kMaxLengthSize more bytes.
inline std::uint8_t* put_run(std::uint8_t* out, faro_span run, std::size_t width) {
  const std::size_t size = run.size * width;
  if (size - 1 < 16) [[likely]] {
    *out++ = static_cast<std::uint8_t>(run.size);
    copy_short(out, static_cast<const std::uint8_t*>(run.data), size);
  } else {
    out = put_length(out, run.size);
    if (size != 0) std::memcpy(out, run.data, size);
  }
  return out + size;
}

/// Copies `size` bytes for each of `count` rows, which lie a stride apart on each side.
void copy_column(std::uint8_t* to, std::size_t to_stride, const std::uint8_t* from,
                 std::size_t from_stride, std::size_t size, std::size_t count);

/// Gives a run's items to each of `count` objects, which are at most kChunk.
void store_runs(const Step& run, std::uint8_t* objects, std::size_t stride, std::size_t count,
                const faro_span* items);

}  // namespace faro::packed
