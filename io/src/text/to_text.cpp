#include "faro/io/to_text.h"

#include "faro/serde/detail/java_real.h"

namespace faro::detail {
namespace {

template <class Real>
void append_as_java(Buffer& out, Real number) {
  char* start = reinterpret_cast<char*>(out.room(kLongestReal));
  out.commit(static_cast<std::size_t>(write_java_real(start, number) - start));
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
