#include "formats/text/value_parser.h"

#include <fmt/core.h>

#include <charconv>

#include "faro/base/text.h"
#include "formats/text/text_options.h"

namespace faro::sql {
namespace {

template <class Number>
bool parse_whole_text(std::string_view text, Number& number) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

bool looks_like_code(std::string_view text) {
  const char first = text[text[0] == '-' ? 1 : 0];
  if (first != '0' && first != '+') return false;
  const auto number = Numeral::parse(text);
  return number && number->is_code();
}

}  // namespace

TimeOptions::TimeOptions(const Options& options, const FormatContext& context)
    : date(pattern(options, DataType::Kind::date)),
      timestamp(pattern(options, DataType::Kind::timestamp)),
      timestamp_ntz(pattern(options, DataType::Kind::timestamp_ntz)),
      zone(TextOptions(options).text("timeZone").value_or(context.time_zone), context.database) {}

std::string_view TimeOptions::option_name(DataType::Kind kind) {
  if (kind == DataType::Kind::date) return "dateFormat";
  return kind == DataType::Kind::timestamp ? "timestampFormat" : "timestampNTZFormat";
}

std::optional<TimePattern> TimeOptions::pattern(const Options& options, DataType::Kind kind) {
  const auto text = TextOptions(options).text(option_name(kind));
  if (!text) return {};
  return TimePattern(*text, option_name(kind));
}

ValueParser::ValueParser(const Options& options, const FormatContext& context)
    : times_(options, context),
      order_(static_cast<DateOrder>(TextOptions(options).choice(kFoundDateOrder, {"", "d", "m"}))),
      point_(options.contains("decimalseparator")
                 ? ".,"[TextOptions(options).choice("decimalSeparator", {".", ","})]
                 : '\0'),
      inferred_(options.contains(kFoundInferred)) {
  for (const auto& [name, meaning] :
       {std::pair{"nanValue", "NaN"}, {"positiveInf", "Inf"}, {"negativeInf", "-Inf"}}) {
    if (const auto text = TextOptions(options).text(name)) non_finite_.emplace_back(*text, meaning);
  }
}

std::string_view ValueParser::respelled(std::string_view text) {
  for (const auto& [spelling, meaning] : non_finite_) {
    if (text == spelling) return meaning;
  }
  return point_ == 0 ? text : plain_number(text, point_, room_);
}

std::optional<Moment> ValueParser::moment(std::string_view text, DataType::Kind kind) const {
  const bool is_date = kind == DataType::Kind::date;
  const auto& pattern = is_date                             ? times_.date
                        : kind == DataType::Kind::timestamp ? times_.timestamp
                                                            : times_.timestamp_ntz;
  auto found = pattern ? pattern->parse(text) : parse_moment(text, order_);
  if (!found && !is_date && inferred_ && times_.date) found = times_.date->parse(text);
  if (!found || (found->cut && inferred_)) return {};
  if (is_date && !pattern && (found->offset || found->micros % kMicrosPerDay != 0)) return {};
  if (kind == DataType::Kind::timestamp_ntz && found->offset) return {};
  return found;
}

template <class Integer>
bool ValueParser::parse_integer(std::string_view text, ColumnFiller& column, std::size_t row) {
  Integer number = 0;
  if (!parse_whole_text(text, number) || (inferred_ && looks_like_code(text))) return false;
  column.set(row, number);
  return true;
}

template <class Real>
bool ValueParser::parse_real(std::string_view text, ColumnFiller& column, std::size_t row) {
  Real number = 0;
  if (!parse_whole_text(text, number) || (inferred_ && looks_like_code(text))) return false;
  if (inferred_ && text.size() > 15) {
    const auto numeral = Numeral::parse(text);
    if (!numeral || !numeral->fits_double()) return false;
  }
  column.set(row, number);
  return true;
}

bool ValueParser::parse_decimal(std::string_view text, ColumnFiller& column, std::size_t row) {
  const auto number = Numeral::parse(text);
  if (!number || (inferred_ && number->is_code())) return false;
  const int precision = column.type().precision;
  const auto digits = number->scaled(precision, column.type().scale, inferred_);
  if (!digits) return false;
  if (precision <= 4) {
    column.set(row, static_cast<std::int16_t>(*digits));
  } else if (precision <= 9) {
    column.set(row, static_cast<std::int32_t>(*digits));
  } else if (precision <= 18) {
    column.set(row, static_cast<std::int64_t>(*digits));
  } else {
    column.set(row, duckdb_hugeint{static_cast<std::uint64_t>(*digits),
                                   static_cast<std::int64_t>(*digits >> 64)});
  }
  return true;
}

bool ValueParser::parse_time(std::string_view text, ColumnFiller& column, std::size_t row) {
  const DataType::Kind kind = column.type().kind;
  const auto found = moment(text, kind);
  if (!found) return false;
  if (kind == DataType::Kind::date) {
    column.set(row, static_cast<std::int32_t>(divide_down(found->micros, kMicrosPerDay)));
  } else if (kind == DataType::Kind::timestamp && !found->offset) {
    column.set(row, times_.zone.instant_of(found->micros));
  } else {
    column.set(row, found->micros - found->offset.value_or(0) * kMicrosPerSecond);
  }
  return true;
}

bool ValueParser::parse(std::string_view text, ColumnFiller& column, std::size_t row) {
  using enum DataType::Kind;
  switch (column.type().kind) {
    case string:
    case binary: column.set_text(row, text); return true;
    case boolean: {
      const bool value = equal_ignoring_case(text, "true");
      if (!value && !equal_ignoring_case(text, "false")) return false;
      column.set(row, value);
      return true;
    }
    case int8: return parse_integer<std::int8_t>(respelled(text), column, row);
    case int16: return parse_integer<std::int16_t>(respelled(text), column, row);
    case int32: return parse_integer<std::int32_t>(respelled(text), column, row);
    case int64: return parse_integer<std::int64_t>(respelled(text), column, row);
    case float32: return parse_real<float>(respelled(text), column, row);
    case float64: return parse_real<double>(respelled(text), column, row);
    case decimal: return parse_decimal(respelled(text), column, row);
    case date:
    case timestamp:
    case timestamp_ntz: return parse_time(text, column, row);
    default: return false;
  }
}

std::string ValueParser::misfit(std::string_view text, const DataType& type) const {
  using enum DataType::Kind;
  const std::string start = fmt::format("{} is no {}", quote(text, 60), type.text());
  if (inferred_)
    return start + ", as a sample suggested; give a schema, or set the option samplingRatio to 1";
  if (type.kind == date || type.kind == timestamp || type.kind == timestamp_ntz)
    return fmt::format("{}; see the option {}", start, TimeOptions::option_name(type.kind));
  return start + "; change the schema";
}

}  // namespace faro::sql
