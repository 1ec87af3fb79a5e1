#include "row_encoder.h"

#include <algorithm>
#include <bit>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace faro::codec {
namespace {

constexpr std::size_t kWidest = 256;
constexpr std::size_t kShortestMatch = 4;
// A token holds lengths below this. Longer ones go on in further bytes.
constexpr std::size_t kLong = 15;
// LZ4 wants no match to start in a block's last 12 bytes, and a short literal is copied as 16.
constexpr std::size_t kTail = 16;

/// A bit for each of 64 bytes that equals the byte `width` before it.
std::uint64_t repeated(const std::uint8_t* at, std::size_t width) {
  const std::uint8_t* const before = at - width;
  std::uint64_t bits = 0;
#if defined(__SSE2__)
  for (std::size_t i = 0; i < 64; i += 16) {
    const __m128i same =
        _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(at + i)),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(before + i)));
    bits |= std::uint64_t{static_cast<std::uint32_t>(_mm_movemask_epi8(same))} << i;
  }
#else
  for (std::size_t i = 0; i < 64; ++i) bits |= std::uint64_t{at[i] == before[i]} << i;
#endif
  return bits;
}

/// The bits that begin four set ones in a row, which may go on into `next`.
std::uint64_t first_of_four(std::uint64_t bits, std::uint64_t next) {
  return bits & (bits >> 1 | next << 63) & (bits >> 2 | next << 62) & (bits >> 3 | next << 61);
}

/// Those bits and the three after each.
std::uint64_t all_of_four(std::uint64_t firsts, std::uint64_t earlier) {
  return firsts | firsts << 1 | firsts << 2 | firsts << 3 | earlier >> 63 | earlier >> 62 |
         earlier >> 61;
}

/// Writes LZ4's sequences: each is literals and then a match, but the last has no match.
class Sequences {
 public:
  Sequences(const std::uint8_t* raw, std::size_t width, std::uint8_t* to)
      : done_(raw), offset_(static_cast<std::uint16_t>(width)), out_(to) {}

  void add_match(const std::uint8_t* start, const std::uint8_t* end) {
    const auto literals = static_cast<std::size_t>(start - done_);
    const std::size_t length = static_cast<std::size_t>(end - start) - kShortestMatch;
    if (literals < kLong && length < kLong) [[likely]] {
      *out_ = static_cast<std::uint8_t>(literals << 4 | length);
      std::memcpy(out_ + 1, done_, kTail);
      store_le(out_ + 1 + literals, offset_);
      out_ += literals + 3;
    } else {
      add_literals(literals, std::min(length, kLong));
      store_le(out_, offset_);
      out_ += 2;
      add_rest_of(length);
    }
    done_ = end;
  }

  std::uint8_t* finish(const std::uint8_t* end) {
    add_literals(static_cast<std::size_t>(end - done_), 0);
    return out_;
  }

 private:
  void add_literals(std::size_t count, std::size_t match_bits) {
    *out_++ = static_cast<std::uint8_t>(std::min(count, kLong) << 4 | match_bits);
    add_rest_of(count);
    copy_bytes(out_, done_, count);
    out_ += count;
  }

  void add_rest_of(std::size_t length) {
    if (length < kLong) return;
    for (length -= kLong; length >= 255; length -= 255) *out_++ = 255;
    *out_++ = static_cast<std::uint8_t>(length);
  }

  const std::uint8_t* done_;
  std::uint16_t offset_;
  std::uint8_t* out_;
};

}  // namespace

std::size_t guess_row_width(ByteView raw) {
  std::size_t best = kShortestMatch;
  int most = 0;
  for (std::size_t width = kShortestMatch; width <= kWidest; ++width) {
    int matched = 0;
    for (std::size_t at = kWidest; at < kLeastForRows; at += 64) {
      matched += std::popcount(all_of_four(first_of_four(repeated(&raw[at], width), 0), 0));
    }
    if (matched > most) {
      most = matched;
      best = width;
    }
  }
  return best;
}

// It finds the runs of repeated bytes in windows of 64, each a word with a bit for a byte.
[[gnu::flatten]] std::size_t encode_rows(ByteView raw, std::size_t width, std::uint8_t* to) {
  Sequences out(raw.data(), width, to);
  const std::size_t windows = (raw.size() - width - kTail) / 64;
  const std::uint8_t* window = raw.data() + width;
  std::uint64_t next = repeated(window, width);
  std::uint64_t earlier_firsts = 0;
  const std::uint8_t* open = nullptr;  // The start of a match that reached the last window's end.
  for (std::size_t left = windows; left > 0; --left, window += 64) {
    const std::uint64_t bits = next;
    next = left > 1 ? repeated(window + 64, width) : 0;
    const std::uint64_t firsts = first_of_four(bits, next);
    const std::uint64_t matched = all_of_four(firsts, earlier_firsts);
    earlier_firsts = firsts;

    const std::uint64_t after_match = matched << 1 | (open != nullptr ? 1 : 0);
    std::uint64_t starts = matched & ~after_match;
    std::uint64_t ends = ~matched & after_match;
    if (open != nullptr && ends != 0) {
      out.add_match(open, window + std::countr_zero(ends));
      open = nullptr;
      ends &= ends - 1;
    }
    for (; ends != 0; ends &= ends - 1, starts &= starts - 1) {
      out.add_match(window + __builtin_ctzll(starts), window + __builtin_ctzll(ends));
    }
    if (starts != 0) open = window + std::countr_zero(starts);
  }
  if (open != nullptr) out.add_match(open, window);
  return static_cast<std::size_t>(out.finish(raw.data() + raw.size()) - to);
}

}  // namespace faro::codec
