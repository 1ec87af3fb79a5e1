#include "functions/nested/json_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/serde/detail/java_real.h"
#include "functions/text/digits.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect {
namespace {

bool is_control(char c) { return static_cast<std::uint8_t>(c) < ' '; }

bool take_digits(std::string_view& text) {
  const std::size_t size = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(size);
  return size > 0;
}

bool take_one_of(std::string_view& text, std::string_view marks) {
  if (text.empty() || marks.find(text[0]) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

bool is_json_number(std::string_view word) {
  take_one_of(word, "-");
  if (!take_digits(word) || (take_one_of(word, ".") && !take_digits(word))) return false;
  if (!take_one_of(word, "eE")) return word.empty();
  take_one_of(word, "+-");
  return take_digits(word) && word.empty();
}

// 1 if the text starts with the escape of a pair's first half, 2 for the second, and else 0.
int surrogate_at(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u") || (text[2] | 0x20) != 'd') return 0;
  if (text.substr(3, 3).find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos)
    return 0;
  const char digit = static_cast<char>(text[3] | 0x20);
  return digit >= 'c' ? 2 : digit >= '8' ? 1 : 0;
}

DataType merged_json_type(const DataType& a, const DataType& b) {
  if (a == b || b.kind == Kind::null) return a;
  if (a.kind == Kind::null) return b;
  if (is_numeric(a) && is_numeric(b)) return find_wider_type(a, b).value();
  if (a.kind != b.kind || !is_nested(a)) return Kind::string;
  DataType both = a;
  for (const Field& field : b.children) {
    const auto known = std::ranges::lower_bound(both.children, field.name, {}, &Field::name);
    if (known != both.children.end() && known->name == field.name) {
      known->type = merged_json_type(known->type, field.type);
    } else {
      both.children.insert(known, field);
    }
  }
  return both;
}

DataType take_json_type(JsonReader& reader) {
  DataType type;
  switch (reader.peek()) {
    case JsonCursor::Token::object:
      type.kind = Kind::record;
      reader.each_member([&](std::string_view key) {
        Field& field = type.children.emplace_back(Field{std::string(key), {}});
        field.type = take_json_type(reader);
      });
      std::ranges::sort(type.children, {}, &Field::name);
      return type;
    case JsonCursor::Token::array:
      reader.each_element([&] { type = merged_json_type(type, take_json_type(reader)); });
      return DataType::array(type);
    case JsonCursor::Token::string: return reader.take_string().empty() ? Kind::null : Kind::string;
    default: break;
  }
  const std::string_view word = reader.take_checked_word();
  if (word == "null") return Kind::null;
  if (word == "true" || word == "false") return Kind::boolean;
  const auto digits = static_cast<int>(word.size()) - (word.starts_with('-') ? 1 : 0);
  if (!is_json_integer(word) || digits > 38) return Kind::float64;
  return parse_integer(word) ? Kind::int64 : DataType::decimal(digits, 0);
}

// Nulls become strings, and what has only empty objects in it goes.
std::optional<DataType> settled_json_type(DataType type) {
  if (type.kind == Kind::null) return Kind::string;
  if (!is_nested(type)) return type;
  Schema kept;
  for (Field& field : type.children) {
    if (auto settled = settled_json_type(std::move(field.type)))
      kept.push_back({std::move(field.name), *std::move(settled)});
  }
  if (kept.empty()) return {};
  type.children = std::move(kept);
  return type;
}

}  // namespace

bool is_json_integer(std::string_view word) {
  take_one_of(word, "-");
  return take_digits(word) && word.empty();
}

void close_json(Buffer& out, char closing) {
  if (as_text(out.view()).ends_with(',')) out.resize(out.size() - 1);
  out.append_le(closing);
}

void JsonReader::load(std::string_view text, Syntax syntax) {
  syntax_ = syntax;
  nesting_ = 0;
  escapes_pairs = true;
  if (std::ranges::any_of(text, [](char c) { return is_control(c) || c == '\\'; })) {
    mend_strings(text);
  } else {
    text_ = text;
  }
  text_ += '\n';
  start({text_.data(), text_.size() - 1});
}

// Respells what the cursor would judge otherwise than Spark: control characters in strings, and
// halves of surrogate pairs.
void JsonReader::mend_strings(std::string_view text) {
  text_.clear();
  for (char quote = 0; !text.empty();) {
    const char c = text[0];
    const int half = quote != 0 ? surrogate_at(text) : 0;
    std::size_t size = quote != 0 && c == '\\' ? std::min<std::size_t>(2, text.size()) : 1;
    if (half != 0) size = half == 1 && surrogate_at(text.substr(6)) == 2 ? 12 : 6;
    if (size == 6) {
      text_ += '?';
    } else if (quote != 0 && is_control(c)) {
      text_ += syntax_ == Syntax::paths ? fmt::format("\\u{:04x}", int{c}) : "\\!";
    } else {
      text_ += text.substr(0, size);
    }
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    }
    text.remove_prefix(size);
  }
}

void JsonReader::descend() {
  if (++nesting_ > 100)
    throw Error(ErrorCode::bad_data, "faro does not read JSON that is nested more than 100 deep");
}

std::string_view JsonReader::take_checked_word() {
  constexpr auto kNonFinite = std::to_array<std::string_view>(
      {"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"});
  const bool is_number = peek() == Token::number;
  const std::string_view word = take_word();
  if (is_number && !is_json_number(word) &&
      (syntax_ == Syntax::paths || std::ranges::count(kNonFinite, word) == 0))
    fail("a number is misspelled");
  return word;
}

void JsonReader::skip() {
  switch (peek()) {
    case Token::object: return each_member([&](std::string_view /*key*/) { skip(); });
    case Token::array: return each_element([&] { skip(); });
    case Token::string: take_string(); return;
    default: take_checked_word();
  }
}

void JsonReader::copy_string(Buffer& out, std::string_view text) const {
  const auto starts_a_pair = [](char c) { return static_cast<std::uint8_t>(c) >= 0xf0; };
  if (!escapes_pairs || std::ranges::none_of(text, starts_a_pair))
    return append_json_string(out, text);
  Buffer plain;
  append_json_string(plain, text);
  const std::string_view quoted = as_text(plain.view());
  for (std::size_t i = 0; i < quoted.size(); ++i) {
    if (!starts_a_pair(quoted[i]) || i + 4 > quoted.size()) {
      out.append_le(quoted[i]);
      continue;
    }
    unsigned code = quoted[i] & 7;
    for (int more = 0; more < 3; ++more) code = code << 6 | (quoted[++i] & 0x3f);
    out.append(as_bytes(
        fmt::format("\\u{:04X}\\u{:04X}", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff))));
  }
}

void JsonReader::copy(Buffer& out) {
  const Token token = peek();
  if (token == Token::string) return copy_string(out, take_string());
  const auto copy_part = [&] {
    copy(out);
    out.append_le(',');
  };
  if (token == Token::array) {
    out.append_le('[');
    each_element(copy_part);
    return close_json(out, ']');
  }
  if (token == Token::object) {
    out.append_le('{');
    each_member([&](std::string_view key) {
      copy_string(out, key);
      out.append_le(':');
      copy_part();
    });
    return close_json(out, '}');
  }
  const std::string_view word = take_checked_word();
  if (token != Token::number || is_json_integer(word))
    return out.append(as_bytes(word == "-0" ? "0" : word));
  const double value = parse_real<double>(word).value_or(NAN);
  std::array<char, detail::kLongestReal> room;
  const std::string_view digits(room.data(), detail::write_java_real(room.data(), value));
  std::isfinite(value) ? out.append(as_bytes(digits)) : append_json_string(out, digits);
}

DataType infer_json_type(std::string_view text) {
  JsonReader reader;
  reader.load(text, JsonReader::Syntax::values);
  try {
    const DataType type = take_json_type(reader);
    if (auto settled = settled_json_type(type)) return *std::move(settled);
  } catch (const JsonSyntax& syntax) {
    refuse(fmt::format("{} is no JSON: {}", quote(text, 60), syntax.fault));
  }
  refuse("faro does not support a STRUCT without fields");
}

}  // namespace faro::sql::dialect
