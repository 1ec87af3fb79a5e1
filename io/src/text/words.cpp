#include "faro/io/words.h"

#include <array>

#include "faro/base/bytes.h"
#include "text/byte_masks.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace faro::detail {
namespace {

// Tab, line feed, vertical tab, form feed and carriage return are neighbours.
constexpr std::uint8_t kFirstControl = '\t';
constexpr std::uint8_t kControls = 5;

std::uint64_t find_spaces_anywhere(const char* text, std::size_t size) {
  const auto is_space = [](ByteVector bytes) {
    return (bytes == ' ') | (bytes - kFirstControl < kControls);
  };
  if (size >= 64) return find_in_64(text, is_space);
  std::array<char, 64> padded{};
  copy_bytes(padded.data(), text, size);
  return find_in_64(padded.data(), is_space) | ~std::uint64_t{0} << size;
}

#if defined(__x86_64__)
// A masked load takes the end of a line without a copy, and without touching what follows it.
[[gnu::target("avx512bw,bmi2")]] std::uint64_t find_spaces_avx512(const char* text,
                                                                  std::size_t size) {
  const __m512i space = _mm512_set1_epi8(' ');
  const __m512i bytes = _mm512_mask_loadu_epi8(
      space, _bzhi_u64(~0ULL, size < 64 ? static_cast<unsigned>(size) : 64), text);
  const __m512i control = _mm512_sub_epi8(bytes, _mm512_set1_epi8(kFirstControl));
  return _mm512_cmpeq_epi8_mask(bytes, space) |
         _mm512_cmplt_epu8_mask(control, _mm512_set1_epi8(kControls));
}
#endif

}  // namespace

std::uint64_t find_spaces(const char* text, std::size_t size) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512bw")) return find_spaces_avx512(text, size);
#endif
  return find_spaces_anywhere(text, size);
}

}  // namespace faro::detail
