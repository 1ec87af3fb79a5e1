#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "faro/base/bytes.h"
#include "faro/base/detail/arena.h"

/// A JVM's formats store each UTF-16 unit of a string as if it were a character of UTF-8, so an
/// emoji takes six bytes. Java's also gives NUL two.
namespace faro::jvm {

enum class Nul : std::uint8_t { one_byte, two_bytes };

inline constexpr std::uint64_t kHighBits = 0x8080808080808080;

/// Has one of kHighBits set if a byte of the word is not its own unit.
template <Nul Form>
std::uint64_t wide_marks(std::uint64_t word) {
  return Form == Nul::two_bytes ? word | (word - (kHighBits >> 7)) : word;
}

/// Whether a text is all ASCII that its units leave as it is.
template <Nul Form>
bool is_plain(ByteView text) {
  std::uint64_t marks = 0;
  std::size_t i = 0;
  for (; i + 8 <= text.size(); i += 8) marks |= wide_marks<Form>(load_le<std::uint64_t>(&text[i]));
  for (; i < text.size(); ++i) marks |= wide_marks<Form>(text[i]) & 0x80;
  return (marks & kHighBits) == 0;
}

/// The lengths of words cannot be predicted, so up to this size they are handled without a branch.
inline constexpr std::size_t kWord = 16;

/// Copies a text of 1 to kWord bytes, and says whether it is plain. It reads no other byte, and
/// writes at least four.
template <Nul Form>
[[gnu::always_inline]] inline bool copy_word(std::uint8_t* out, ByteView text) {
  static constexpr std::uint8_t kFiller[4] = {1, 1, 1, 1};
  const std::size_t size = text.size();
  const std::size_t has_four = size >= 4 ? 1 : 0;
  const std::uint8_t* const sources[] = {kFiller, text.data()};
  std::uint64_t marks = 0;
  const auto copy = [&]<class T>(T, const std::uint8_t* from, std::size_t at) {
    const T piece = load_le<T>(from + at);
    store_le(out + at, piece);
    marks |= wide_marks<Form>(piece);
  };
  const std::size_t last = (size - 4) * has_four;
  const std::size_t inner = size / 8 * 4;
  copy(std::uint32_t(), sources[has_four], 0);
  copy(std::uint32_t(), sources[has_four], inner);
  copy(std::uint32_t(), sources[has_four], last - inner);
  copy(std::uint32_t(), sources[has_four], last);
  const std::uint64_t of_fours = std::exchange(marks, 0);
  copy(std::uint8_t(), text.data(), 0);
  copy(std::uint8_t(), text.data(), size / 2);
  copy(std::uint8_t(), text.data(), size - 1);
  return ((of_fours & 0x80808080) | (marks & 0x80)) == 0;
}

/// How many of kWord bytes are ASCII, before the first that is not.
[[gnu::always_inline]] inline std::size_t ascii_prefix(const std::uint8_t* at) {
  const auto gather = [](std::uint64_t word) {
    return (word & kHighBits) * 0x02040810204081 >> 56;
  };
  return static_cast<std::size_t>(std::countr_zero(gather(load_le<std::uint64_t>(at)) |
                                                   gather(load_le<std::uint64_t>(at + 8)) << 8 |
                                                   1U << kWord));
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

}  // namespace faro::jvm
