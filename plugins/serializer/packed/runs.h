#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "faro/base/bytes.h"
#include "faro/base/detail/varint.h"
#include "layout.h"

/// Lengths, which are varints, and the runs of bytes that follow them.
namespace faro::packed {

inline constexpr std::size_t kMaxLengthSize = 8;

struct Length {
  std::size_t value = 0;
  std::size_t size = 0;  ///< 0 if it is cut short.
};

/// Throws for a varint that is longer than it has to be, or than kMaxLengthSize.
Length get_length(const std::uint8_t* in, std::size_t available);

/// Needs room for the items and kMaxLengthSize more bytes.
inline std::uint8_t* put_run(std::uint8_t* out, faro_span run, std::size_t width) {
  const std::size_t size = run.size * width;
  if (size - 1 < 16) [[likely]] {
    *out++ = static_cast<std::uint8_t>(run.size);
    detail::copy_short(out, static_cast<const std::uint8_t*>(run.data), size);
  } else {
    out = write_varint(out, run.size);
    if (size != 0) std::memcpy(out, run.data, size);
  }
  return out + size;
}

/// Copies `size` bytes for each of `count` rows, which lie a stride apart on each side.
void copy_column(std::uint8_t* to, std::size_t to_stride, const std::uint8_t* from,
                 std::size_t from_stride, std::size_t size, std::size_t count);

/// Gives a run's items to each of `count` objects, which are at most kBatch.
void store_runs(const Step& run, std::uint8_t* objects, std::size_t stride, std::size_t count,
                const faro_span* items);

}  // namespace faro::packed
