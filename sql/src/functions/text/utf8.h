#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace faro::sql::dialect {

// Spark counts the characters of a string in code points. The text must be UTF-8.

inline bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

inline std::int64_t count_characters(std::string_view text) {
  std::int64_t count = 0;
  for (const char byte : text) count += continues_character(byte) ? 0 : 1;
  return count;
}

/// The bytes of so many characters at the start, or of all that there are.
inline std::size_t skip_characters(std::string_view text, std::int64_t count) {
  std::size_t at = 0;
  for (; count > 0 && at < text.size(); --count) {
    for (++at; at < text.size() && continues_character(text[at]);) ++at;
  }
  return at;
}

/// Takes the first character off a text.
inline std::string_view take_character(std::string_view& text) {
  const std::string_view first = text.substr(0, skip_characters(text, 1));
  text.remove_prefix(first.size());
  return first;
}

inline char32_t code_point(std::string_view character) {
  if (character.size() == 1) return static_cast<unsigned char>(character[0]);
  char32_t code = character[0] & (0x7f >> character.size());
  for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3f);
  return code;
}

inline bool is_ascii_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_ascii_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
inline char ascii_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }

}  // namespace faro::sql::dialect
