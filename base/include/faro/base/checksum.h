#pragma once

#include <cstdint>

#include "faro/base/bytes.h"

#pragma GCC visibility push(default)

namespace faro {

/// Each continues from `previous`, the checksum of the bytes before these.
std::uint32_t adler32(ByteView bytes, std::uint32_t previous = 1);
std::uint32_t crc32(ByteView bytes, std::uint32_t previous = 0);
std::uint32_t crc32c(ByteView bytes, std::uint32_t previous = 0);

}  // namespace faro

#pragma GCC visibility pop
