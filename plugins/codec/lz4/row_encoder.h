#pragma once

#include <cstddef>
#include <cstdint>

#include "faro/base/bytes.h"

/// Makes LZ4 blocks in which every match lies exactly one row back. That needs no search, and for
/// rows of one width it finds about as much as a search does.
namespace faro::codec {

/// The functions below take at least this many bytes.
inline constexpr std::size_t kLeastForRows = 2 * kKiB;

/// The width, of 4 to 256 bytes, at which the start of `raw` repeats itself most.
std::size_t guess_row_width(ByteView raw);

/// Returns the size of the block. `to` has room for LZ4's worst case. Any width of 1 to 256 gives
/// a right block.
std::size_t encode_rows(ByteView raw, std::size_t width, std::uint8_t* to);

}  // namespace faro::codec
