#include "syntax/tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::sql::dialect {
namespace {

constexpr std::size_t kLongestStatement = std::size_t{16} << 20;
constexpr std::size_t kDeepestType = 32;

bool continues_a_character(char c) { return (c & 0xC0) == 0x80; }

std::size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_a_character);
}

// One character stands for each of the text's, so that the marks below it line up.
std::string printable_line(std::string_view text) {
  std::string line(text.substr(0, utf8_prefix(text)));
  for (std::size_t at = 0; at < line.size(); ++at) {
    const auto byte = static_cast<unsigned char>(line[at]);
    if (byte < ' ' || byte == 0x7F) line[at] = ' ';
    if (byte == 0xC2 && static_cast<unsigned char>(line[at + 1]) < 0xA0) line[at + 1] = '\xA0';
  }
  return line;
}

}  // namespace

void refuse_at(const Place& place, std::string_view message) {
  constexpr std::size_t kAround = 60;
  const std::string_view text = place.text;
  const std::string_view before = text.substr(0, place.start);
  const std::size_t line_start = before.rfind('\n') + 1;
  const std::size_t line_end = std::min(text.find('\n', place.start), text.size());
  std::size_t from = place.start - std::min(place.start - line_start, kAround);
  while (from < place.start && continues_a_character(text[from])) ++from;
  const std::size_t to = std::min(line_end, place.start + kAround);
  const std::string_view cut = from > line_start ? "..." : "";
  const std::size_t indent = cut.size() + count_characters(before.substr(from));
  const std::size_t marks = count_characters(place.spelling().substr(0, to - place.start));
  throw PlacedError(
      fmt::format("line {}, column {}: {}\n  {}{}{}\n  {}{}", std::ranges::count(before, '\n') + 1,
                  count_characters(before.substr(line_start)) + 1, message, cut,
                  printable_line(text.substr(from, to - from)), to < line_end ? "..." : "",
                  std::string(indent, ' '), std::string(std::max<std::size_t>(marks, 1), '^')));
}

Tokens::Tokens(std::string_view text) {
  if (text.size() > kLongestStatement) {
    refuse_at({text, 0, 0},
              fmt::format("a statement may have at most {}; read so much data from a file",
                          format_size(kLongestStatement)));
  }
  if (const std::size_t good = std::min(utf8_prefix(text), text.find('\0')); good < text.size())
    refuse_at({text, good, good}, "the statement has a NUL here, or is not UTF-8");
  std::size_t at = 0;
  do {
    const Token& token = tokens_.emplace_back(take_token(text, at));
    if (token.kind == Token::Kind::unclosed) {
      refuse_at(token.place, token.place.spelling().starts_with("/*")
                                 ? "this comment is never closed"
                                 : "this quote is never closed");
    }
  } while (tokens_.back().kind != Token::Kind::end);
}

const Token& Tokens::peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Tokens::take() {
  const Token& token = peek();
  if (token.kind != Token::Kind::end) ++next_;
  return token;
}

bool Tokens::accept(std::string_view words) {
  std::size_t count = 0;
  for (std::size_t start = 0; start < words.size(); ++count) {
    const std::size_t end = std::min(words.find(' ', start), words.size());
    if (!peek(count).is(words.substr(start, end - start))) return false;
    start = end + 1;
  }
  next_ += count;
  return true;
}

void Tokens::expect(std::string_view words) {
  if (accept(words)) return;
  for (const std::string& word : split_list(words, ' ')) {
    if (!accept(word)) refuse(word);
  }
}

void Tokens::expect_end() const {
  std::size_t ahead = 0;
  while (peek(ahead).is(";")) ++ahead;
  if (peek(ahead).kind != Token::Kind::end) refuse("the end of the statement");
}

Place Tokens::since(const Token& first) const {
  const std::size_t end = next_ == 0 ? 0 : tokens_[next_ - 1].place.end;
  return {first.place.text, first.place.start, std::max(end, first.place.start)};
}

void Tokens::refuse(std::string_view wanted) const {
  const Token& found = peek();
  refuse_at(
      found.place,
      fmt::format("expected {} and found {}", wanted,
                  found.kind == Token::Kind::end ? "the end" : quote(found.place.spelling(), 40)));
}

void Tokens::set_with_aside() {
  if (next_ != 0 || !peek().is_one_of("WITH FROM")) return;
  // In FROM t INSERT INTO u SELECT ..., the FROM belongs to the query in the same way.
  for (std::size_t at = 1; peek().is("FROM") && at + 1 < tokens_.size(); ++at) {
    if (tokens_[at].is("INSERT") && tokens_[at + 1].is_one_of("INTO OVERWRITE"))
      next_ = aside_ = at;
  }
  if (!tokens_[0].is("WITH")) return;
  int depth = 0;
  for (std::size_t at = 1; at + 1 < tokens_.size(); ++at) {
    depth += tokens_[at].is("(") ? 1 : tokens_[at].is(")") ? -1 : 0;
    if (depth != 0 || !tokens_[at].is(")") || peek(at + 1).is_one_of("AS , ( MAX")) continue;
    if (peek(at + 1).is("INSERT")) next_ = aside_ = at + 1;
    return;
  }
}

void Tokens::bring_with_back() {
  if (aside_ == 0) return;
  std::rotate(tokens_.data(), tokens_.data() + aside_, tokens_.data() + next_);
  next_ -= std::exchange(aside_, 0);
}

std::string Tokens::name() {
  if (!peek().is_name()) refuse("a name");
  return take().value();
}

std::vector<std::string> Tokens::qualified_name() {
  std::vector<std::string> parts{name()};
  while (accept(".")) parts.push_back(name());
  return parts;
}

std::string Tokens::string() {
  if (peek().kind != Token::Kind::string) refuse("a string in quotes");
  std::string text;
  while (peek().kind == Token::Kind::string) text += take().value();
  return text;
}

DataType Tokens::type(bool in_cast) { return nested_type(in_cast, 0); }

int Tokens::whole_number() {
  const std::string_view digits = peek().place.spelling();
  int size = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), size);
  if (error != std::errc() || end != digits.end()) refuse("a whole number");
  take();
  return size;
}

DataType Tokens::record_type(bool in_cast, std::size_t depth) {
  Schema fields;
  do {
    std::string field = name();
    accept(":");
    fields.push_back({std::move(field), nested_type(in_cast, depth + 1)});
    if (peek().is("NOT")) refuse_at(peek().place, "faro would not enforce NOT NULL; leave it out");
    if (accept("COMMENT")) string();
  } while (accept(","));
  return DataType::record(std::move(fields));
}

DataType Tokens::nested_type(bool in_cast, std::size_t depth) {
  const Token& first = peek();
  if (depth > kDeepestType)
    refuse_at(first.place, fmt::format("a type may be nested at most {} deep", kDeepestType));
  const auto closed = [&](DataType type) {
    expect(">");
    return type;
  };
  if (accept("ARRAY <")) return closed(DataType::array(nested_type(in_cast, depth + 1)));
  if (accept("STRUCT <")) return closed(record_type(in_cast, depth));
  if (accept("MAP <")) {
    DataType key = nested_type(in_cast, depth + 1);
    expect(",");
    return closed(DataType::map(std::move(key), nested_type(in_cast, depth + 1)));
  }
  if (accept("VARCHAR") || accept("CHAR") || accept("CHARACTER")) {
    expect("(");
    whole_number();
    expect(")");
    if (!in_cast) refuse_at(since(first), "faro would not enforce a length; write STRING");
    return DataType::Kind::string;
  }
  if (accept("TIMESTAMP WITHOUT TIME ZONE")) return DataType::Kind::timestamp_ntz;
  if (first.kind != Token::Kind::word) refuse("a type, such as INT, STRING or ARRAY<DATE>");
  std::string ddl = take().value();
  if (first.is("INTERVAL")) {
    while (peek().is_one_of("YEAR MONTH DAY HOUR MINUTE SECOND TO")) ddl += " " + take().value();
  } else if (accept("(")) {
    ddl += fmt::format("({}", whole_number());
    if (accept(",")) ddl += fmt::format(",{}", whole_number());
    expect(")");
    ddl += ")";
  }
  try {
    return DataType::parse(ddl);
  } catch (const Error&) {
    refuse_at(since(first),
              fmt::format("faro has no type {}; it has such as INT, STRING, ARRAY<DATE> and "
                          "DECIMAL(p,s) of up to 38 digits",
                          quote(ddl, 40)));
  }
}

}  // namespace faro::sql::dialect
