#pragma once

#include <cstdint>
#include <string_view>

#include "faro/serde/detail/jvm/stream.h"
#include "faro/serde/detail/jvm/text.h"
#include "known_classes.h"

/// Kryo 4, as Spark configures it.
namespace faro::kryo {

using namespace jvm;

/// A class's tag, and the marker before an object that may be shared.
inline constexpr std::uint32_t kNull = 0;
inline constexpr std::uint32_t kNew = 1;  ///< As a tag, a class that goes by its name.
inline constexpr std::uint32_t kFirstNumber = 2;
inline constexpr std::uint8_t kNullString = 0x80;

/// Seven bits a byte, but the ninth holds eight.
inline std::uint8_t* put_varint(std::uint8_t* out, std::uint64_t value) {
  for (int i = 0; i < 8 && value >= 0x80; ++i, value >>= 7) {
    *out++ = static_cast<std::uint8_t>(value | 0x80);
  }
  *out++ = static_cast<std::uint8_t>(value);
  return out;
}

[[gnu::always_inline]] inline std::uint64_t get_varlong(Cursor& in) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 56; shift += 7) {
    const std::uint64_t byte = in.byte();
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  return value | std::uint64_t{in.byte()} << 56;
}

[[gnu::always_inline]] inline std::uint32_t get_varint(Cursor& in) {
  std::uint32_t value = 0;
  for (int shift = 0;; shift += 7) {
    const std::uint32_t byte = in.byte();
    if (shift == 28 && byte > 0x0f) refuse("a varint has more than 32 bits");
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
}

/// Numbers, strings and lengths, as FlatCoder needs them.
class Wire {
 public:
  explicit Wire(bool unsafe) : unsafe_(unsafe) {}

  /// Whether numbers are little-endian and of fixed width.
  bool unsafe() const { return unsafe_; }
  bool is_varint(Kind kind) const { return !unsafe_ && (kind == Kind::i32 || kind == Kind::i64); }

  [[gnu::always_inline]] std::uint8_t* put_fixed(std::uint8_t* out, Kind kind,
                                                 std::uint64_t bits) const {
    if (!unsafe_) return put_big(out, kind, bits);
    store_le(out, bits);
    return out + primitive(kind).width;
  }
  [[gnu::always_inline]] std::uint64_t get_fixed(Cursor& in, Kind kind) const {
    const std::uint64_t bits = get_big(in, kind);
    return unsafe_ ? swap_bytes(bits) >> (64 - 8 * primitive(kind).width) : bits;
  }

  [[gnu::always_inline]] std::uint8_t* put_number(std::uint8_t* out, Kind kind,
                                                  std::uint64_t bits) const {
    if (!is_varint(kind)) return put_fixed(out, kind, bits);
    const std::int64_t number = integer_of({.kind = kind, .bits = bits});
    return put_varint(out, static_cast<std::uint64_t>((number << 1) ^ (number >> 63)));
  }
  [[gnu::always_inline]] std::uint64_t get_number(Cursor& in, Kind kind) const {
    if (!is_varint(kind)) return get_fixed(in, kind);
    const std::uint64_t zigzag = kind == Kind::i32 ? get_varint(in) : get_varlong(in);
    const std::uint64_t bits = (zigzag >> 1) ^ (0 - (zigzag & 1));
    return kind == Kind::i32 ? static_cast<std::uint32_t>(bits) : bits;
  }

  std::uint8_t* put_number(std::uint8_t* out, Kind kind, std::uint64_t bits, Coding coding) const {
    if (coding == Coding::usual) return put_number(out, kind, bits);
    return coding == Coding::fixed || unsafe_ ? put_fixed(out, kind, bits) : put_varint(out, bits);
  }
  std::uint64_t get_number(Cursor& in, Kind kind, Coding coding) const {
    if (coding == Coding::usual) return get_number(in, kind);
    if (coding == Coding::fixed || unsafe_) return get_fixed(in, kind);
    return kind == Kind::i32 ? get_varint(in) : get_varlong(in);
  }

  /// The size of a map or a Scala collection.
  std::uint8_t* put_size(std::uint8_t* out, std::size_t size) const {
    return unsafe_ ? put_fixed(out, Kind::i32, size) : put_varint(out, size);
  }
  std::size_t get_size(Cursor& in) const {
    return checked_length(unsafe_ ? in.little<std::uint32_t>() : get_varint(in));
  }

  static std::uint8_t* put_length(std::uint8_t* out, std::size_t length) {
    return put_varint(out, length + 1);
  }
  /// False for null.
  [[gnu::always_inline]] static bool get_length(Cursor& in, std::size_t& length) {
    const std::uint32_t stored = get_varint(in);
    if (stored == kNull) return false;
    length = checked_length(stored - 1);
    return true;
  }

  [[gnu::always_inline]] static std::uint8_t* put_string(std::uint8_t* out, std::string_view text,
                                                         bool checked) {
    const ByteView bytes = as_bytes(text);
    if (bytes.size() < 2 || bytes.size() > kWord || !copy_word<Nul::one_byte>(out, bytes)) {
      return put_any_string(out, text, checked);
    }
    out[bytes.size() - 1] = bytes.back() | 0x80;
    return out + bytes.size();
  }

  /// False for null. The text lies in the arena.
  [[gnu::always_inline]] static bool get_string(Cursor& in, Arena& arena, Text& string) {
    const std::size_t before_last = in.left() >= kWord ? ascii_prefix(in.at) : 0;
    if (before_last > 0 && before_last < kWord) [[likely]] {
      const auto low = load_le<std::uint64_t>(in.at);
      const auto high = load_le<std::uint64_t>(in.at + 8);
      std::uint8_t* copy = arena.allocate(kWord);
      store_le(copy, low & ~kHighBits);
      store_le(copy + 8, high & ~kHighBits);
      string = {as_text({copy, before_last + 1})};
      in.at += before_last + 1;
      return true;
    }
    Cursor rest = in;  // A copy, so that the caller's can stay in registers.
    Text any;
    const bool present = get_any_string(rest, arena, any);
    in.at = rest.at;
    string = any;
    return present;
  }

 private:
  /// ASCII from 2 characters up to this many has no length: its last byte is marked.
  static constexpr std::size_t kMaxBare = 63;

  static std::uint8_t* put_any_string(std::uint8_t* out, std::string_view text, bool checked);
  static bool get_any_string(Cursor& in, Arena& arena, Text& string);

  bool unsafe_;
};

}  // namespace faro::kryo
