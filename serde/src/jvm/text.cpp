#include "faro/serde/detail/jvm/text.h"

#include <string>

#include "faro/base/text.h"
#include "faro/serde/detail/jvm/graph.h"

namespace faro::jvm {
namespace {

constexpr unsigned kHighSurrogate = 0xd800;
constexpr unsigned kLowSurrogate = 0xdc00;
constexpr unsigned kFirstPair = 0x10000;

bool continues(std::uint8_t byte) { return (byte & 0xc0) == 0x80; }
std::uint8_t continuation(unsigned bits) { return static_cast<std::uint8_t>(0x80 | (bits & 0x3f)); }

// The unit that the first three bytes stand for, or 0 if they are no such thing.
unsigned leading_wide_unit(ByteView bytes) {
  const bool wide =
      bytes.size() >= 3 && (bytes[0] & 0xf0) == 0xe0 && continues(bytes[1]) && continues(bytes[2]);
  return wide ? wide_unit(bytes.data()) : 0;
}

// The character that a leading pair of surrogates stands for, or 0.
unsigned leading_pair(ByteView bytes) {
  const unsigned high = leading_wide_unit(bytes) - kHighSurrogate;
  if (high >= 0x400) return 0;
  const unsigned low = leading_wide_unit(bytes.subspan(3)) - kLowSurrogate;
  return low < 0x400 ? kFirstPair + (high << 10 | low) : 0;
}

std::uint8_t* put_wide_unit(unsigned unit, std::uint8_t* out) {
  *out++ = static_cast<std::uint8_t>(0xe0 | unit >> 12);
  *out++ = continuation(unit >> 6);
  *out++ = continuation(unit);
  return out;
}

}  // namespace

void check_utf8(std::string_view text) {
  if (is_plain<Nul::one_byte>(as_bytes(text)) || is_utf8(text)) return;
  refuse("the string " + quote(text, 40) + " is not UTF-8 at its byte " +
         std::to_string(utf8_prefix(text)) + "; use faro::Bytes for binary data");
}

Text check_text(std::string_view text) {
  if (is_plain<Nul::one_byte>(as_bytes(text)) || is_utf8(text)) return {text};
  for (std::string_view rest = text;;) {
    std::size_t run = rest.find('\xed');
    while (run != std::string_view::npos &&
           leading_wide_unit(as_bytes(rest).subspan(run)) < kHighSurrogate) {
      run = rest.find('\xed', run + 1);
    }
    if (!is_utf8(rest.substr(0, run))) break;
    if (run == std::string_view::npos) return {text, true};
    if (leading_pair(as_bytes(rest).subspan(run)) != 0) break;
    rest.remove_prefix(run + 3);
  }
  refuse("a text is not UTF-8");
}

std::size_t count_units(std::string_view text) {
  std::size_t units = 0;
  for (const std::uint8_t byte : as_bytes(text)) units += continues(byte) ? 0 : byte < 0xf0 ? 1 : 2;
  return units;
}

std::uint8_t* put_units(std::string_view text, Nul nul, std::uint8_t* out) {
  const ByteView bytes = as_bytes(text);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes[i] >= 0xf0) {
      const unsigned offset = ((bytes[i] & 0x07U) << 18 | (bytes[i + 1] & 0x3fU) << 12 |
                               (bytes[i + 2] & 0x3fU) << 6 | (bytes[i + 3] & 0x3fU)) -
                              kFirstPair;
      out = put_wide_unit(kHighSurrogate + (offset >> 10), out);
      out = put_wide_unit(kLowSurrogate + (offset & 0x3ff), out);
      i += 3;
    } else if (bytes[i] == 0 && nul == Nul::two_bytes) {
      *out++ = 0xc0;
      *out++ = 0x80;
    } else {
      *out++ = bytes[i];
    }
  }
  return out;
}

Text from_units(ByteView units, Arena& arena) {
  if (is_plain<Nul::one_byte>(units)) return {arena.copy(as_text(units))};
  std::uint8_t* const start = arena.allocate(units.size());
  std::uint8_t* out = start;
  bool lone_surrogate = false;
  const auto copy = [&](std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) *out++ = units[i];
    units = units.subspan(size);
  };
  while (!units.empty()) {
    const std::uint8_t lead = units[0];
    if (lead < 0x80) {
      copy(1);
    } else if (lead >= 0xc2 && lead < 0xe0 && units.size() > 1 && continues(units[1])) {
      copy(2);
    } else if (lead == 0xc0 && units.size() > 1 && units[1] == 0x80) {
      *out++ = 0;
      units = units.subspan(2);
    } else if (const unsigned character = leading_pair(units)) {
      *out++ = static_cast<std::uint8_t>(0xf0 | character >> 18);
      for (const int shift : {12, 6, 0}) *out++ = continuation(character >> shift);
      units = units.subspan(6);
    } else if (leading_wide_unit(units) >= 0x800) {
      lone_surrogate |= is_surrogate(units.data());
      copy(3);
    } else {
      refuse("a string has a malformed character");
    }
  }
  return {as_text({start, out}), lone_surrogate};
}

}  // namespace faro::jvm
