#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "faro/base/arena.h"
#include "faro/base/bytes.h"

/// A JVM's formats store each UTF-16 unit of a string as if it were a character of UTF-8, so an
/// emoji takes six bytes. Java's also gives NUL two.
namespace faro::kit::jvm {

enum class Nul : std::uint8_t { one_byte, two_bytes };

/// Whether a text is all ASCII that its units leave as it is.
template <Nul Form>
[[gnu::always_inline]] inline bool is_plain(ByteView text) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  const auto marks = [](std::uint64_t word) {
    return Form == Nul::two_bytes ? word | (word - kOnes) : word;
  };
  const std::uint8_t* at = text.data();
  const std::size_t size = text.size();
  std::uint64_t seen = 0;
  if (size >= 8) {
    seen = marks(load_le<std::uint64_t>(at + size - 8));
    for (std::size_t i = 0; i + 8 < size; i += 8) seen |= marks(load_le<std::uint64_t>(at + i));
  } else if (size >= 4) {
    seen = marks(std::uint64_t{load_le<std::uint32_t>(at)} << 32 |
                 load_le<std::uint32_t>(at + size - 4));
  } else if (size > 0) {
    seen = marks(kOnes << 24 | at[0] | unsigned{at[size / 2]} << 8 | unsigned{at[size - 1]} << 16);
  }
  return (seen & kOnes * 0x80) == 0;
}

/// A string as a tape has it.
struct Text {
  std::string_view text;
  bool lone_surrogate = false;
};

/// Throws bad_data, with a pointer to Bytes, if a C++ string is not UTF-8.
void check_utf8(std::string_view text);
/// Throws bad_data if that is no text of a tape.
Text check_text(std::string_view text);
/// Whether a surrogate starts here, in a checked text.
inline bool is_surrogate(const std::uint8_t* at) { return at[0] == 0xed && at[1] >= 0xa0; }
/// The unit that three bytes stand for.
inline unsigned wide_unit(const std::uint8_t* at) {
  return (at[0] & 0x0fU) << 12 | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU);
}

/// The UTF-16 length of a checked text.
std::size_t count_units(std::string_view text);
/// Writes a checked text's units, in at most twice its size, and returns their end.
std::uint8_t* put_units(std::string_view text, Nul nul, std::uint8_t* out);
/// Converts units, in either form, into `arena`. Throws bad_data if they are malformed.
Text from_units(ByteView units, Arena& arena);

}  // namespace faro::kit::jvm
