#include <algorithm>
#include <array>
#include <charconv>

#include "faro/base/text.h"
#include "syntax/tokens.h"

namespace faro::sql::dialect {
namespace {

constexpr std::size_t kUnclosed = std::string_view::npos;

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_word(char c) {
  return c == '_' || is_decimal_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
         (c & 0x80) != 0;
}

// Text that was pasted from a page often has the spaces of Unicode, and Spark skips them.
std::size_t space_length(std::string_view text) {
  constexpr auto kWide = std::to_array<std::string_view>(
      {"\u00A0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006",
       "\u2007", "\u2008", "\u2009", "\u200A", "\u2028", "\u202F", "\u205F", "\u3000"});
  if (text.empty()) return 0;
  if ((text[0] & 0x80) == 0) return text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r') ? 1 : 0;
  for (const std::string_view space : kWide) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

std::size_t word_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && is_in_word(text[length]) && space_length(text.substr(length)) == 0)
    ++length;
  return length;
}

// A backslash at the end of a line carries the comment on to the next.
std::size_t line_comment_length(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size() && text[at] != '\n' && text[at] != '\r')
    at += text.substr(at).starts_with("\\\n") ? 2 : 1;
  return at;
}

// Comments nest, but a hint inside one opens nothing.
std::size_t block_comment_length(std::string_view text) {
  std::size_t depth = 1;
  for (std::size_t at = 2; at + 1 < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("*/")) {
      if (--depth == 0) return at + 2;
      ++at;
    } else if (rest.starts_with("/*") && !rest.starts_with("/*+")) {
      ++depth;
      ++at;
    }
  }
  return kUnclosed;
}

std::size_t gap_length(std::string_view text) {
  if (text.starts_with("--")) return line_comment_length(text);
  if (!text.starts_with("/*")) return space_length(text);
  const std::size_t length = block_comment_length(text);
  return length == kUnclosed ? 0 : length;
}

std::size_t length_in_quotes(std::string_view text) {
  const char mark = text[0];
  for (std::size_t at = 1; at < text.size(); ++at) {
    const bool doubled = at + 1 < text.size() && text[at + 1] == mark;
    if (text[at] == mark && !doubled) return at + 1;
    if (text[at] == mark || (mark != '`' && text[at] == '\\')) ++at;
  }
  return kUnclosed;
}

// Zero where the text is no number, such as the name 1st.
std::size_t number_length(std::string_view text) {
  std::size_t at = 0;
  const auto skip_digits = [&] {
    const std::size_t start = at;
    while (at < text.size() && is_decimal_digit(text[at])) ++at;
    return at > start;
  };
  const auto skip_one_of = [&](std::string_view set) {
    const bool found = at < text.size() && set.find(text[at]) != std::string_view::npos;
    at += found ? 1 : 0;
    return found;
  };
  const bool has_whole_part = skip_digits();
  const std::size_t whole = at;
  if (!(skip_one_of(".") && skip_digits()) && !has_whole_part) return 0;
  if (const std::size_t mantissa = at; skip_one_of("eE")) {
    skip_one_of("+-");
    if (!skip_digits()) at = mantissa;
  }
  const std::string suffix = to_lower(text.substr(at, word_length(text.substr(at))));
  const bool fits = suffix.empty() || suffix == "d" || suffix == "f" || suffix == "bd" ||
                    (at == whole && (suffix == "l" || suffix == "s" || suffix == "y"));
  return fits ? at + suffix.size() : 0;
}

std::pair<Token::Kind, std::size_t> measure(std::string_view text) {
  using enum Token::Kind;
  constexpr auto kLongSymbols = std::to_array<std::string_view>(
      {"<=>", "<>", "<=", "<<", ">=", "!=", "!<", "!>", "==", "=>", "->", "||", "|>", "::"});
  if (text.empty()) return {end, 0};
  if (text.starts_with("/*")) return {unclosed, kUnclosed};
  if (text[0] == '`') return {name, length_in_quotes(text)};
  if (text[0] == '\'' || text[0] == '"') return {string, length_in_quotes(text)};
  if ((text[0] == 'r' || text[0] == 'R') && text.size() > 1 &&
      (text[1] == '\'' || text[1] == '"')) {
    const std::size_t closing = text.find(text[1], 2);
    return {string, closing == kUnclosed ? kUnclosed : closing + 1};
  }
  if (const std::size_t length = number_length(text)) return {number, length};
  if (const std::size_t length = word_length(text)) return {word, length};
  for (const std::string_view sign : kLongSymbols) {
    if (text.starts_with(sign)) return {symbol, sign.size()};
  }
  return {symbol, 1};
}

// Takes exactly that many digits off the text, if it has them.
bool take_code(std::string_view& text, std::size_t digits, int base, std::uint32_t& code) {
  if (text.size() < digits) return false;
  if (std::from_chars(text.data(), text.data() + digits, code, base).ptr != text.data() + digits)
    return false;
  text.remove_prefix(digits);
  return true;
}

// Java writes a question mark for what is no character, such as half of a surrogate pair.
void append_code_point(std::string& text, std::uint32_t code) {
  if ((code >= 0xD800 && code < 0xE000) || code > 0x10FFFF) code = '?';
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<std::uint32_t, 4> kLeads{0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLeads.at(more) | (code >> (6 * more)));
  for (int shift = 6 * (more - 1); shift >= 0; shift -= 6)
    text += static_cast<char>(0x80 | ((code >> shift) & 0x3F));
}

// `rest` starts after a backslash.
void take_escape(std::string_view& rest, std::string& value) {
  const char letter = rest[0];
  std::uint32_t code = 0;
  if ((letter == '0' || letter == '1') && take_code(rest, 3, 8, code))
    return append_code_point(value, code);
  rest.remove_prefix(1);
  if ((letter == 'u' || letter == 'U') && take_code(rest, letter == 'u' ? 4 : 8, 16, code)) {
    std::string_view after = rest.substr(std::min<std::size_t>(2, rest.size()));
    std::uint32_t low = 0;
    if (code >> 10 == 0x36 && rest.starts_with("\\u") && take_code(after, 4, 16, low) &&
        low >> 10 == 0x37) {
      code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
      rest = after;
    }
    return append_code_point(value, code);
  }
  constexpr std::string_view kLetters = "0bnrtZ";
  constexpr std::string_view kMeanings{"\0\b\n\r\t\x1A", kLetters.size()};
  // These two keep their backslash, for LIKE.
  if (letter == '%' || letter == '_') value += '\\';
  const std::size_t known = kLetters.find(letter);
  value += known == std::string_view::npos ? letter : kMeanings[known];
}

}  // namespace

bool Token::is(std::string_view keyword) const {
  return (kind == Kind::word || kind == Kind::symbol) &&
         place.end - place.start == keyword.size() &&
         equal_ignoring_case(place.spelling(), keyword);
}

bool Token::is_one_of(std::string_view keywords) const {
  if (kind != Kind::word && kind != Kind::symbol) return false;
  for (std::size_t start = 0; start < keywords.size();) {
    const std::size_t end = std::min(keywords.find(' ', start), keywords.size());
    if (is(keywords.substr(start, end - start))) return true;
    start = end + 1;
  }
  return false;
}

std::string Token::value() const {
  const std::string_view spelling = place.spelling();
  if (kind != Kind::name && kind != Kind::string) return std::string(spelling);
  const char mark = spelling[0];
  if (mark == 'r' || mark == 'R') return std::string(spelling.substr(2, spelling.size() - 3));
  std::string inside;
  for (std::string_view rest = spelling.substr(1, spelling.size() - 2); !rest.empty();) {
    const char next = rest[0];
    rest.remove_prefix(next == mark ? 2 : 1);
    if (next == '\\' && kind == Kind::string) {
      take_escape(rest, inside);
    } else {
      inside += next;
    }
  }
  return inside;
}

Token take_token(std::string_view text, std::size_t& at) {
  while (const std::size_t gap = gap_length(text.substr(at))) at += gap;
  const std::size_t start = at;
  const auto [kind, length] = measure(text.substr(at));
  at = length == kUnclosed ? text.size() : at + length;
  return {length == kUnclosed ? Token::Kind::unclosed : kind, {text, start, at}};
}

}  // namespace faro::sql::dialect
