#pragma once

#include <bzlib.h>

#include <new>

#include "faro/io/compressed_files.h"

/// What compressing and decompressing share.
namespace faro {

/// Neither ISA-L nor libbz2 writes to its input.
template <class Byte>
Byte* input_of(ByteView bytes) {
  return reinterpret_cast<Byte*>(const_cast<std::uint8_t*>(bytes.data()));
}

inline void check_bzip2_start(int status) {
  if (status != BZ_OK) throw std::bad_alloc();
}

}  // namespace faro
