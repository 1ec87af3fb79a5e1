#include "faro/io/to_text.h"

#include <array>
#include <cmath>

namespace faro::detail {
namespace {

template <class Real>
void append_as_java(Buffer& out, Real number) {
  if (std::isnan(number)) return out.append(as_bytes("NaN"));
  if (std::isinf(number)) return out.append(as_bytes(number > 0 ? "Infinity" : "-Infinity"));
  const Real size = std::abs(number);
  const bool plain =
      number == 0 || (size >= static_cast<Real>(1e-3) && size < static_cast<Real>(1e7));
  std::array<char, 40> room{};
  const auto print = [&](auto... format) {
    return std::string_view(room.data(),
                            std::to_chars(room.begin(), room.end(), number, format...).ptr);
  };
  std::string_view text = print(plain ? std::chars_format::fixed : std::chars_format::scientific);
  // Java has at least two digits, and the closest two: 4.9E-324.
  if (!plain && text.find('.') == std::string_view::npos)
    text = print(std::chars_format::scientific, 1);
  const std::string_view digits = text.substr(0, text.find('e'));
  out.append(as_bytes(digits));
  if (digits.find('.') == std::string_view::npos) out.append(as_bytes(".0"));
  if (plain) return;
  const std::string_view exponent = text.substr(digits.size() + 1);
  out.append(as_bytes(exponent.front() == '-' ? "E-" : "E"));
  out.append(as_bytes(exponent.substr(exponent[1] == '0' ? 2 : 1)));
}

}  // namespace

void append_real(Buffer& out, double number) { append_as_java(out, number); }

void append_real(Buffer& out, float number) { append_as_java(out, number); }

void append_unit(Buffer& out, char16_t unit) {
  const auto byte = [&](unsigned bits) { out.append_le(static_cast<std::uint8_t>(bits)); };
  const unsigned code =
      unit >= 0xd800 && unit < 0xe000 ? '?' : unit;  // Half a pair, as Java writes it.
  if (code < 0x80) return byte(code);
  if (code >= 0x800) byte(0xe0 | code >> 12);
  byte(code >= 0x800 ? 0x80 | (code >> 6 & 0x3f) : 0xc0 | code >> 6);
  byte(0x80 | (code & 0x3f));
}

}  // namespace faro::detail
