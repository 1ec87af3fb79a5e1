#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace faro {

/// Sixteen bytes, on which comparisons give all ones or zero for each.
using ByteVector = std::uint8_t __attribute__((vector_size(16)));

/// A bit for each byte of a comparison's result.
template <class Comparison>
std::uint64_t bits_of(Comparison result) {
#if defined(__SSE2__)
  return static_cast<std::uint32_t>(_mm_movemask_epi8(reinterpret_cast<__m128i>(result)));
#else
  std::uint64_t bits = 0;
  for (int i = 0; i < 16; ++i) bits |= std::uint64_t{result[i] != 0} << i;
  return bits;
#endif
}

/// A bit for each of 64 bytes that `test` holds for.
template <class Test>
std::uint64_t find_in_64(const void* bytes, Test test) {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < 64; i += sizeof(ByteVector)) {
    ByteVector some;
    __builtin_memcpy(&some, static_cast<const char*>(bytes) + i, sizeof some);
    bits |= bits_of(test(some)) << i;
  }
  return bits;
}

}  // namespace faro
