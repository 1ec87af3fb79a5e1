#include "formats/text/json_cursor.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "formats/text/numbers.h"

namespace faro::sql {
namespace {

constexpr int kDeepestJson = 100;
constexpr std::string_view kEscapeLetters = "\"\\bfnrt/'";
constexpr std::string_view kEscapeMeanings = "\"\\\b\f\n\r\t/'";
constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

bool is_word_part(char c) {
  return (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '+' ||
         ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

void append_code_point(Buffer& out, unsigned code) {
  const auto byte = [&](unsigned bits) { out.append_le(static_cast<std::uint8_t>(bits)); };
  if (code < 0x80) return byte(code);
  const int more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  byte(0xff80U >> more | code >> 6 * more);
  for (int left = more - 1; left >= 0; --left) byte(0x80 | (code >> 6 * left & 0x3f));
}

}  // namespace

void JsonCursor::start(std::string_view text) {
  at_ = text.data();
  end_ = at_ + text.size();
  depth_ = 0;
}

void JsonCursor::fail(const char* fault) const {
  throw JsonSyntax{at_, at_ == end_ ? "the JSON ends too early" : fault};
}

bool JsonCursor::at_end() {
  while (at_ < end_ && (*at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t')) ++at_;
  return at_ == end_;
}

JsonCursor::Token JsonCursor::peek() {
  at_end();
  switch (*at_) {
    case '{': return Token::object;
    case '[': return Token::array;
    case '"':
    case '\'': return Token::string;
    case 't':
    case 'f': return Token::boolean;
    case 'n': return Token::null;
    default: return Token::number;
  }
}

bool JsonCursor::open(char closing) {
  if (++depth_ > kDeepestJson) fail("the JSON is nested more than 100 deep");
  ++at_;
  return at_end() || *at_ != closing || go_on(closing);
}

bool JsonCursor::go_on(char closing) {
  at_end();
  if (*at_ != ',' && *at_ != closing)
    fail(closing == '}' ? "a comma or } is missing" : "a comma or ] is missing");
  if (*at_++ == ',') return true;
  --depth_;
  return false;
}

std::string_view JsonCursor::take_key() {
  if (peek() != Token::string) fail("a name in quotes is missing");
  const std::string_view key = take_string();
  if (at_end() || *at_ != ':') fail("a colon is missing");
  ++at_;
  return key;
}

unsigned JsonCursor::take_unit() {
  unsigned unit = 0;
  if (end_ - at_ < 6 || at_[0] != '\\' || at_[1] != 'u' ||
      std::from_chars(at_ + 2, at_ + 6, unit, 16).ptr != at_ + 6)
    fail("an escape is not whole");
  at_ += 6;
  return unit;
}

void JsonCursor::take_escape() {
  if (const std::size_t known = kEscapeLetters.find(at_[1]); known != std::string_view::npos) {
    at_ += 2;
    return unescaped_.append_le(kEscapeMeanings[known]);
  }
  if (at_[1] != 'u') fail("a backslash starts no escape");
  unsigned code = take_unit();
  if (code >= 0xd800 && code < 0xe000) {
    const unsigned low = take_unit();
    if (code >= 0xdc00 || low < 0xdc00 || low >= 0xe000) fail("an escape is half of a pair");
    code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
  }
  append_code_point(unescaped_, code);
}

std::string_view JsonCursor::take_string() {
  const char quote = *at_++;
  for (bool escaped = false;; escaped = true) {
    const char* start = at_;
    const char* stop = start;
    while (*stop != quote && *stop != '\\' && *stop != '\n' && *stop != '\r') ++stop;
    at_ = stop;
    if (*stop == quote && !escaped) return {start, at_++};
    if (!escaped) unescaped_.clear();
    unescaped_.append(as_bytes({start, stop}));
    if (*stop == quote) break;
    if (*stop != '\\') fail("a string is not closed on its line");
    take_escape();
  }
  ++at_;
  return as_text(unescaped_.view());
}

std::string_view JsonCursor::take_word() {
  const char* stop = at_;
  while (is_word_part(*stop)) ++stop;
  const std::string_view word(at_, stop);
  const auto number = Numeral::parse(word);
  if (number ? number->whole.size() > 1 && number->whole[0] == '0'
             : word != "null" && word != "true" && word != "false" &&
                   (word.starts_with('n') || !is_non_finite(word))) {
    // More text may complete the word.
    if (stop == end_) at_ = end_;
    fail(number ? "a number starts with a zero" : "a value is missing or misspelled");
  }
  at_ = stop;
  return word;
}

std::string_view JsonCursor::take_value() {
  const Token token = peek();
  const char* start = at_;
  switch (token) {
    case Token::object: take_members([&](std::string_view /*key*/) { take_value(); }); break;
    case Token::array: take_elements([&] { take_value(); }); break;
    case Token::string: take_string(); break;
    default: take_word();
  }
  return {start, at_};
}

void append_json_string(Buffer& out, std::string_view text) {
  out.append_le('"');
  while (true) {
    const auto* special = std::ranges::find_if(
        text, [](char c) { return c == '"' || c == '\\' || static_cast<std::uint8_t>(c) < ' '; });
    out.append(as_bytes({text.begin(), special}));
    if (special == text.end()) break;
    out.append_le('\\');
    if (const std::size_t known = kEscapeMeanings.find(*special); known != std::string_view::npos) {
      out.append_le(kEscapeLetters[known]);
    } else {
      out.append(as_bytes(fmt::format("u{:04X}", int{*special})));
    }
    text = {special + 1, text.end()};
  }
  out.append_le('"');
}

void append_base64(Buffer& out, std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t size = std::min<std::size_t>(3, bytes.size() - at);
    unsigned bits = 0;
    for (std::size_t i = 0; i < size; ++i)
      bits |= unsigned{static_cast<std::uint8_t>(bytes[at + i])} << (16 - 8 * i);
    for (std::size_t i = 0; i < 4; ++i)
      out.append_le(i <= size ? kBase64Digits[bits >> (18 - 6 * i) & 63] : '=');
  }
}

bool append_from_base64(Buffer& out, std::string_view text) {
  if (text.size() % 4 != 0) return false;
  for (int padding = 0; padding < 2 && text.ends_with('='); ++padding) text.remove_suffix(1);
  unsigned bits = 0;
  int count = 0;
  for (const char c : text) {
    const std::size_t digit = kBase64Digits.find(c);
    if (digit == std::string_view::npos) return false;
    bits = bits << 6 | static_cast<unsigned>(digit);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    out.append_le(static_cast<std::uint8_t>(bits >> count));
  }
  return true;
}

}  // namespace faro::sql
