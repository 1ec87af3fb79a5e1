#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/sql/types.h"

namespace faro::sql {
namespace {

using Kind = DataType::Kind;

// The first name of each kind is the one that is printed.
constexpr auto kSimpleTypes =
    std::to_array<std::pair<std::string_view, Kind>>({{"VOID", Kind::null},
                                                      {"BOOLEAN", Kind::boolean},
                                                      {"TINYINT", Kind::int8},
                                                      {"BYTE", Kind::int8},
                                                      {"SMALLINT", Kind::int16},
                                                      {"SHORT", Kind::int16},
                                                      {"INT", Kind::int32},
                                                      {"INTEGER", Kind::int32},
                                                      {"BIGINT", Kind::int64},
                                                      {"LONG", Kind::int64},
                                                      {"FLOAT", Kind::float32},
                                                      {"REAL", Kind::float32},
                                                      {"DOUBLE", Kind::float64},
                                                      {"STRING", Kind::string},
                                                      {"BINARY", Kind::binary},
                                                      {"DATE", Kind::date},
                                                      {"TIMESTAMP", Kind::timestamp},
                                                      {"TIMESTAMP_LTZ", Kind::timestamp},
                                                      {"TIMESTAMP_NTZ", Kind::timestamp_ntz}});

constexpr std::array<std::string_view, 7> kUnitNames{"",     "YEAR",   "MONTH", "DAY",
                                                     "HOUR", "MINUTE", "SECOND"};

bool is_word_character(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
         (c & 0x80) != 0;
}

std::string ddl_name(const std::string& name) {
  if (!name.empty() && std::ranges::all_of(name, is_word_character)) return name;
  std::string quoted = "`";
  for (const char c : name) quoted.append(c == '`' ? 2 : 1, c);
  return quoted + "`";
}

std::string fields_text(const Schema& fields, std::string_view gap) {
  std::vector<std::string> parts;
  parts.reserve(fields.size());
  for (const Field& field : fields)
    parts.push_back(fmt::format("{}{}{}", ddl_name(field.name), gap, field.type.text()));
  return join(parts);
}

class DdlParser {
 public:
  explicit DdlParser(std::string_view text) : text_(text), rest_(text) {}

  Schema fields(std::size_t depth) {
    Schema fields;
    do {
      std::string field = name();
      const auto is_same = [&](const Field& other) {
        return equal_ignoring_case(other.name, field);
      };
      if (std::ranges::any_of(fields, is_same))
        refuse("another name, since " + quote(field) + " is taken");
      take(":");
      fields.push_back({std::move(field), type(depth)});
      if (take_word("NOT")) refuse("no NOT NULL, since faro would not enforce it");
      if (take_word("COMMENT")) quoted('\'');
    } while (take(","));
    return fields;
  }

  DataType type(std::size_t depth) {
    constexpr std::size_t kDeepest = 32;
    if (depth > kDeepest) refuse(fmt::format("a type that is nested at most {} deep", kDeepest));
    for (const auto& [word, kind] : kSimpleTypes) {
      if (take_word(word)) return {kind};
    }
    if (take_word("DECIMAL") || take_word("DEC") || take_word("NUMERIC")) return decimal();
    if (take_word("INTERVAL")) {
      const DataType::Unit first = unit();
      return DataType::interval(first, take_word("TO") ? unit() : first);
    }
    if (take_word("VARCHAR") || take_word("CHAR"))
      refuse("STRING, since faro would not enforce a length");
    DataType nested;
    if (take_word("ARRAY")) {
      expect("<");
      nested = DataType::array(type(depth + 1));
    } else if (take_word("MAP")) {
      expect("<");
      DataType key = type(depth + 1);
      expect(",");
      nested = DataType::map(std::move(key), type(depth + 1));
    } else if (take_word("STRUCT")) {
      expect("<");
      nested = DataType::record(fields(depth + 1));
    } else {
      refuse("a type, such as INT, STRING or ARRAY<DATE>");
    }
    expect(">");
    return nested;
  }

  void finish() {
    if (!trim(rest_).empty()) refuse("a comma or the end");
  }

 private:
  DataType decimal() {
    if (!take("(")) return DataType::decimal(10, 0);
    const int precision = number();
    const int scale = take(",") ? number() : 0;
    expect(")");
    return DataType::decimal(precision, scale);
  }

  DataType::Unit unit() {
    for (std::size_t i = 1; i < kUnitNames.size(); ++i) {
      if (take_word(kUnitNames[i])) return static_cast<DataType::Unit>(i);
    }
    return DataType::Unit::none;
  }

  std::string_view next_word() {
    rest_ = trim(rest_);
    return {rest_.begin(), std::ranges::find_if_not(rest_, is_word_character)};
  }
  bool take_word(std::string_view word) {
    if (!equal_ignoring_case(next_word(), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  bool take(std::string_view sign) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }
  void expect(std::string_view sign) {
    if (!take(sign)) refuse(sign);
  }

  int number() {
    const std::string_view word = next_word();
    int value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size()) refuse("a number");
    rest_.remove_prefix(word.size());
    return value;
  }

  std::string name() {
    std::string word(next_word());
    rest_.remove_prefix(word.size());
    if (word.empty() && !rest_.starts_with('`')) refuse("a name");
    return word.empty() ? quoted('`') : word;
  }

  // Inside, the mark stands twice for itself.
  std::string quoted(char mark) {
    expect({&mark, 1});
    for (std::string text;; text += mark) {
      const std::size_t end = rest_.find(mark);
      if (end == std::string_view::npos) refuse(fmt::format("a closing {}", mark));
      text += rest_.substr(0, end);
      rest_.remove_prefix(end + 1);
      if (!rest_.starts_with(mark)) return text;
      rest_.remove_prefix(1);
    }
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    const std::string_view rest = trim(rest_);
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the schema {} needs {} {}", quote(text_), expected,
                            rest.empty() ? "at its end" : "at " + quote(rest, 30)));
  }

  std::string_view text_;
  std::string_view rest_;
};

DataType nested_type(DataType::Kind kind, std::vector<Field> children) {
  DataType type(kind);
  type.children = std::move(children);
  return type;
}

}  // namespace

DataType DataType::decimal(int precision, int scale) {
  if (precision < 1 || precision > 38 || scale < 0 || scale > precision) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("DECIMAL({},{}) needs 1 to 38 digits, and no more than those after the point",
                    precision, scale));
  }
  DataType type(Kind::decimal);
  type.precision = static_cast<std::uint8_t>(precision);
  type.scale = static_cast<std::uint8_t>(scale);
  return type;
}

DataType DataType::interval(Unit first, Unit last) {
  if (last < first || (first == Unit::none) != (last == Unit::none) ||
      (first < Unit::day) != (last < Unit::day)) {
    throw Error(
        ErrorCode::invalid_argument,
        "an interval goes from YEAR to MONTH, or from DAY to SECOND, or has a part of that");
  }
  DataType type = other("INTERVAL");
  type.first_unit = first;
  type.last_unit = last;
  return type;
}

DataType DataType::array(DataType element) {
  return nested_type(Kind::array, {{"element", std::move(element)}});
}

DataType DataType::map(DataType key, DataType value) {
  return nested_type(Kind::map, {{"key", std::move(key)}, {"value", std::move(value)}});
}

DataType DataType::record(std::vector<Field> fields) {
  return nested_type(Kind::record, std::move(fields));
}

DataType DataType::other(std::string duckdb_name) {
  DataType type(Kind::other);
  type.other_name = std::move(duckdb_name);
  return type;
}

DataType DataType::parse(std::string_view ddl) {
  DdlParser parser(ddl);
  DataType type = parser.type(0);
  parser.finish();
  return type;
}

std::string DataType::text() const {
  switch (kind) {
    case Kind::decimal: return fmt::format("DECIMAL({},{})", precision, scale);
    case Kind::array: return fmt::format("ARRAY<{}>", children.at(0).type.text());
    case Kind::map:
      return fmt::format("MAP<{}, {}>", children.at(0).type.text(), children.at(1).type.text());
    case Kind::record: return fmt::format("STRUCT<{}>", fields_text(children, ": "));
    case Kind::other: {
      std::string text = other_name;
      if (first_unit != Unit::none) (text += ' ') += kUnitNames[static_cast<int>(first_unit)];
      if (last_unit != first_unit) (text += " TO ") += kUnitNames[static_cast<int>(last_unit)];
      return text;
    }
    default:
      return std::string(
          std::ranges::find(kSimpleTypes, kind, &decltype(kSimpleTypes)::value_type::second)
              ->first);
  }
}

bool DataType::operator==(const DataType& other) const = default;

Schema parse_schema(std::string_view ddl) {
  DdlParser parser(ddl);
  Schema schema = parser.fields(0);
  parser.finish();
  return schema;
}

std::string schema_text(const Schema& schema) { return fields_text(schema, " "); }

}  // namespace faro::sql
