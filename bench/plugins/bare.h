#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "faro/base/bytes.h"

namespace faro::bench {

/// A codec's library, called directly on one block: no headers, but the format's checksum.
struct Bare {
  std::string_view codec;
  /// `to` has room for twice the raw size and 1 KiB. Returns the stored size.
  std::size_t (*compress)(ByteView raw, std::uint8_t* to);
  /// `raw` has exactly the block's size.
  void (*decompress)(ByteView stored, MutableByteView raw);
};

/// Null for a codec that is not built in.
const Bare* find_bare(std::string_view codec);

}  // namespace faro::bench
