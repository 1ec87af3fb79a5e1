#include "session/script.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "syntax/tokens.h"

namespace faro::sql {
namespace {

constexpr std::size_t kNoEnd = std::string_view::npos;

bool is_word_part(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || byte >= 0x80;
}

// Each of these gives the length of what starts the text, or kNoEnd.

std::size_t comment_length(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    const std::string_view pair = text.substr(at, 2);
    if (pair != "/*" && pair != "*/") continue;
    depth = pair == "/*" ? depth + 1 : depth - 1;
    ++at;
    if (depth == 0) return at + 1;
  }
  return kNoEnd;
}

std::size_t quoted_length(std::string_view text, std::size_t opening) {
  const char mark = text[opening];
  // Only E'...' has escapes.
  const bool has_escapes = opening > 0;
  for (std::size_t at = opening + 1; at < text.size(); ++at) {
    const bool doubled = at + 1 < text.size() && text[at + 1] == mark;
    if (text[at] == mark && !doubled) return at + 1;
    if (text[at] == mark || (has_escapes && text[at] == '\\')) ++at;
  }
  return kNoEnd;
}

// Such as "$body$" or "$$". It is empty for a parameter such as "$1".
std::string_view dollar_tag(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && is_word_part(text[end])) ++end;
  if (text[0] != '$' || end == text.size() || text[end] != '$') return {};
  return std::isdigit(static_cast<unsigned char>(text[1])) != 0 ? "" : text.substr(0, end + 1);
}

std::pair<Token::Kind, std::size_t> measure_token(std::string_view text) {
  using enum Token::Kind;
  if (text.empty()) return {end, 0};
  if (text.starts_with("/*")) return {unclosed, kNoEnd};
  if (text[0] == '"' || text[0] == '`') return {name, quoted_length(text, 0)};
  if (text[0] == '\'') return {string, quoted_length(text, 0)};
  if (equal_ignoring_case(text.substr(0, 2), "e'")) return {string, quoted_length(text, 1)};
  if (text[0] == '$' && !dollar_tag(text).empty()) {
    const std::string_view tag = dollar_tag(text);
    const std::size_t closing = text.find(tag, tag.size());
    return {string, closing == kNoEnd ? kNoEnd : closing + tag.size()};
  }
  if (!is_word_part(text[0])) return {symbol, 1};
  const auto* const after =
      std::ranges::find_if(text, [](char c) { return !is_word_part(c) && c != '$'; });
  return {word, after - text.begin()};
}

std::optional<std::string_view> take_spark_statement(std::string_view& script) {
  for (std::size_t at = 0; at < script.size();) {
    if (dialect::take_token(script, at).is(";"))
      return std::exchange(script, script.substr(at)).substr(0, at - 1);
  }
  return std::nullopt;
}

class ViewParser {
 public:
  explicit ViewParser(std::string_view statement) : rest_(statement), next_(take_token(rest_)) {}

  std::optional<FileView> parse() {
    FileView view;
    if (!skip("CREATE")) return std::nullopt;
    view.replace = skip("OR") && skip("REPLACE");
    if (!skip("TEMPORARY")) skip("TEMP");
    if (!skip("VIEW") || (next_.kind != Token::Kind::word && next_.kind != Token::Kind::name))
      return std::nullopt;
    view.name = take().value();
    const std::string_view schema = next_.is("(") ? take_parentheses() : "";
    if (!skip("USING")) return std::nullopt;
    if (!schema.empty()) view.files.schema = parse_schema(schema);
    view.files.format = take_value("a format");
    expect("OPTIONS");
    expect("(");
    take_option(view.files.options);
    while (skip(",")) take_option(view.files.options);
    expect(")");
    if (next_.kind != Token::Kind::end) refuse("the end");
    return view;
  }

 private:
  Token take() { return std::exchange(next_, take_token(rest_)); }

  bool skip(std::string_view keyword) {
    if (!next_.is(keyword)) return false;
    take();
    return true;
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("expected {} and found {}; write CREATE TEMP VIEW name USING format "
                            "OPTIONS (path 'folder')",
                            expected, next_.spelling.empty() ? "the end" : quote(next_.spelling)));
  }

  void expect(std::string_view keyword) {
    if (!skip(keyword)) refuse(keyword);
  }

  std::string take_value(std::string_view what) {
    const bool is_plainly_quoted =
        next_.spelling.find_first_of("'\"`") == 0 && next_.kind != Token::Kind::unclosed;
    if (next_.kind != Token::Kind::word && !is_plainly_quoted) refuse(what);
    return take().value();
  }

  void take_option(Options& options) {
    const std::string key = take_value("an option");
    skip("=");
    if (!options.emplace(to_lower(key), take_value("a value in quotes")).second)
      throw Error(ErrorCode::invalid_argument, "the option " + quote(key) + " is given twice");
  }

  // Returns what is between them.
  std::string_view take_parentheses() {
    const char* const start = take().spelling.end();
    for (std::size_t depth = 1; next_.kind != Token::Kind::end;) {
      const Token token = take();
      if (token.is("(")) ++depth;
      if (token.is(")") && --depth == 0) return {start, token.spelling.begin()};
    }
    return {};
  }

  std::string_view rest_;
  Token next_;
};

}  // namespace

bool Token::is(std::string_view keyword) const {
  return (kind == Kind::word || kind == Kind::symbol) && equal_ignoring_case(spelling, keyword);
}

std::string Token::value() const {
  if (kind != Kind::name && kind != Kind::string) return std::string(spelling);
  std::string inside;
  for (std::size_t at = 1; at + 1 < spelling.size(); ++at) {
    inside += spelling[at];
    if (spelling[at] == spelling[0]) ++at;
  }
  return inside;
}

Token take_token(std::string_view& text) {
  for (std::size_t gap = 1; gap != 0; text.remove_prefix(gap)) {
    gap = std::min(text.find_first_not_of(" \t\r\n\f\v"), text.size());
    if (text.starts_with("--")) gap = std::min(text.find_first_of("\r\n"), text.size());
    if (text.starts_with("/*") && comment_length(text) != kNoEnd) gap = comment_length(text);
  }
  const auto [kind, length] = measure_token(text);
  const Token token{length == kNoEnd ? Token::Kind::unclosed : kind, text.substr(0, length)};
  text.remove_prefix(token.spelling.size());
  return token;
}

std::optional<std::string_view> take_statement(std::string_view& script, Dialect dialect) {
  if (dialect == Dialect::spark) return take_spark_statement(script);
  for (std::string_view rest = script; !rest.empty();) {
    const Token token = take_token(rest);
    if (!token.is(";")) continue;
    const std::string_view statement(script.begin(), token.spelling.begin());
    script = rest;
    return statement;
  }
  return std::nullopt;
}

std::string_view bare_statement(std::string_view statement) {
  std::string_view bare;
  for (Token token = take_token(statement); token.kind != Token::Kind::end;
       token = take_token(statement)) {
    if (token.is(";")) continue;
    bare = {bare.empty() ? token.spelling.begin() : bare.begin(), token.spelling.end()};
  }
  return bare;
}

std::optional<FileView> parse_file_view(std::string_view statement) {
  return ViewParser(statement).parse();
}

}  // namespace faro::sql
