#include "faro/base/checksum.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>

namespace faro {

std::uint32_t adler32(ByteView bytes, std::uint32_t previous) {
  return isal_adler32(previous, bytes.data(), bytes.size());
}

std::uint32_t crc32(ByteView bytes, std::uint32_t previous) {
  return crc32_gzip_refl(previous, bytes.data(), bytes.size());
}

std::uint32_t crc32c(ByteView bytes, std::uint32_t previous) {
  // ISA-L's version takes an int for the length and leaves both inversions to its caller.
  std::uint32_t state = ~previous;
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), kGiB);
    state = crc32_iscsi(const_cast<std::uint8_t*>(bytes.data()), static_cast<int>(size), state);
    bytes = bytes.subspan(size);
  }
  return ~state;
}

}  // namespace faro
