#include "wire.h"

namespace faro::kryo {

std::uint8_t* Wire::put_any_string(std::uint8_t* out, std::string_view text, bool checked) {
  const bool plain = is_plain<Nul::one_byte>(as_bytes(text));
  if (plain && text.size() >= 2 && text.size() <= kMaxBare) {
    copy_bytes(out, text.data(), text.size());
    out[text.size() - 1] |= 0x80;
    return out + text.size();
  }
  if (!plain && !checked) check_utf8(text);
  // The count is that of UTF-16 units, plus one. Its first byte has a mark and six bits.
  const std::size_t count = (plain ? text.size() : count_units(text)) + 1;
  *out++ = static_cast<std::uint8_t>((count < 0x40 ? 0x80 : 0xc0) | (count & 0x3f));
  if (count >= 0x40) out = put_varint(out, count >> 6);
  if (!plain) return put_units(text, Nul::one_byte, out);
  copy_bytes(out, text.data(), text.size());
  return out + text.size();
}

bool Wire::get_any_string(Cursor& in, Arena& arena, Text& string) {
  const std::uint8_t* const start = in.at;
  const std::uint8_t first = in.byte();
  if (first < 0x80) {
    std::size_t size = 2;
    for (; in.byte() < 0x80; ++size) {
      if (size == kMaxBare) refuse("a short string does not end within 63 bytes");
    }
    std::uint8_t* copy = arena.allocate(size);
    copy_bytes(copy, start, size);
    copy[size - 1] &= 0x7f;
    string = {as_text({copy, size})};
    return true;
  }

  std::uint64_t count = first & 0x3f;
  if ((first & 0x40) != 0) count |= std::uint64_t{get_varint(in)} << 6;
  if (count == kNull) return false;
  std::size_t size = checked_length(count - 1);
  in.need(size);
  if (!is_plain<Nul::one_byte>({in.at, size})) {
    // `size` grows with each wide unit, and is always the least that the string can have.
    for (std::size_t i = 0; i < size && i < in.left(); ++i) {
      if (in.at[i] < 0x80) continue;
      const std::size_t more = in.at[i] < 0xe0 ? 1 : 2;
      size += more;
      i += more;
    }
  }
  string = from_units(in.take(size), arena);
  return true;
}

}  // namespace faro::kryo
