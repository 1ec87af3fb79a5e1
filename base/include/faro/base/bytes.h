#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)

namespace faro {

static_assert(std::endian::native == std::endian::little, "faro needs a little-endian machine");

/// Binary data as a record or a field: a JVM's byte[].
using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;
using MutableByteView = std::span<std::uint8_t>;

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;
inline constexpr std::size_t kGiB = 1024 * kMiB;

inline ByteView as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string_view as_text(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes to_bytes(ByteView bytes) { return {bytes.begin(), bytes.end()}; }

/// Loads and stores of numbers at any alignment, little-endian and big-endian.
template <class T>
T load_le(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store_le(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

template <class T>
T swap_bytes(T value) {
  if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(__builtin_bswap64(std::bit_cast<std::uint64_t>(value)));
  } else if constexpr (sizeof(T) == 4) {
    return std::bit_cast<T>(__builtin_bswap32(std::bit_cast<std::uint32_t>(value)));
  } else if constexpr (sizeof(T) == 2) {
    return std::bit_cast<T>(__builtin_bswap16(std::bit_cast<std::uint16_t>(value)));
  } else {
    return value;
  }
}

template <class T>
T load_be(const void* from) {
  return swap_bytes(load_le<T>(from));
}

template <class T>
void store_be(void* to, T value) {
  store_le(to, swap_bytes(value));
}

/// memcpy without the call for the short runs that records are made of. It touches no other byte.
inline void copy_bytes(void* to, const void* from, std::size_t size) {
  auto* out = static_cast<std::uint8_t*>(to);
  const auto* in = static_cast<const std::uint8_t*>(from);
  if (size > 32) {
    std::memcpy(out, in, size);
  } else if (size >= 16) {
    std::memcpy(out, in, 16);
    std::memcpy(out + size - 16, in + size - 16, 16);
  } else if (size >= 8) {
    std::memcpy(out, in, 8);
    std::memcpy(out + size - 8, in + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(out, in, 4);
    std::memcpy(out + size - 4, in + size - 4, 4);
  } else if (size > 0) {
    out[0] = in[0];
    out[size / 2] = in[size / 2];
    out[size - 1] = in[size - 1];
  }
}

namespace detail {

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

/// Whether the `size` bytes at `data` lie inside `range`.
inline bool contains(ByteView range, const void* data, std::size_t size) {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(data) - reinterpret_cast<std::uintptr_t>(range.data());
  return offset <= range.size() && size <= range.size() - offset;
}

}  // namespace detail

}  // namespace faro

#pragma GCC visibility pop
