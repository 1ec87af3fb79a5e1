#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "duck/sql_text.h"
#include "faro/base/detail/hex.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/text/civil_time.h"
#include "functions/text/digits.h"
#include "functions/text/interval_text.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect {
namespace {

// With a cast, DuckDB neither adapts its type nor takes it for a position in an ORDER BY.
Term literal_of(std::string text, DataType type) {
  std::string sql = fmt::format("CAST({} AS {})", quote_text(text), type_sql(type));
  return {std::move(sql), std::move(type), text, text, true};
}

[[noreturn]] void refuse_range(std::string_view spelling) {
  refuse(fmt::format("[INVALID_NUMERIC_LITERAL_RANGE] the number {} does not fit its type",
                     quote(spelling, 60)));
}

Term decimal_literal(const Numeral& number, std::string_view spelling) {
  const auto scale = static_cast<int>(
      std::clamp<std::int64_t>(std::ssize(number.fraction) - number.exponent, 0, 39));
  const std::optional<DecimalDigits> unscaled = number.scaled(38, scale, true);
  if (!unscaled || scale > 38) refuse_range(spelling);
  const Digits digits(*unscaled, scale);
  std::string text;
  return literal_of(
      digits.append(text, scale),
      DataType::decimal(std::max(std::max(digits.whole_digits(), 0) + scale, 1), scale));
}

template <class Real>
Term real_literal(std::string_view digits, Kind kind) {
  const Real value = parse_real<Real>(digits).value();
  if (std::isinf(value)) refuse_range(digits);
  return literal_of(java_text(value), kind);
}

Term binary_literal(std::string_view value) {
  std::string digits = std::string(value.size() % 2, '0').append(value);
  if (!from_hex(digits))
    refuse("[INVALID_TYPED_LITERAL] " + quote(value, 60) + " is not hexadecimal");
  std::ranges::transform(digits, digits.begin(),
                         [](char c) { return static_cast<char>(c >= 'a' ? c - 32 : c); });
  return {fmt::format("from_hex('{}')", digits), Kind::binary, "X'" + digits + "'", {}, true};
}

}  // namespace

Term null_literal() { return {"NULL", Kind::null, "NULL", {}, true}; }

Term boolean_literal(bool value) { return literal_of(value ? "true" : "false", Kind::boolean); }

Term string_literal(std::string_view value) { return literal_of(std::string(value), Kind::string); }

Term number_literal(std::string_view spelling) {
  const std::string_view digits = spelling.substr(0, spelling.find_last_of("0123456789.") + 1);
  const std::string suffix = to_lower(spelling.substr(digits.size()));
  const std::optional<Numeral> number = Numeral::parse(digits);
  if (!number) refuse(quote(spelling, 60) + " is no number");
  if (suffix == "f") return real_literal<float>(digits, Kind::float32);
  if (suffix == "d" || (suffix.empty() && number->has_exponent))
    return real_literal<double>(digits, Kind::float64);
  const std::optional<std::int64_t> value = parse_integer(digits);
  if (suffix == "bd" || (suffix.empty() && !value)) return decimal_literal(*number, spelling);
  if (!value) refuse_range(spelling);
  const auto fits = [&](int bits) { return *value >> bits == 0 || *value >> bits == -1; };
  if (suffix.empty())
    return literal_of(std::to_string(*value), fits(31) ? Kind::int32 : Kind::int64);
  if (suffix == "l") return literal_of(std::to_string(*value), Kind::int64);
  if (suffix == "s" && fits(15)) return literal_of(std::to_string(*value), Kind::int16);
  if (suffix == "y" && fits(7)) return literal_of(std::to_string(*value), Kind::int8);
  refuse_range(spelling);
}

Term typed_literal(std::string_view keyword, std::string_view value) {
  const std::string word = to_lower(keyword);
  if (word == "x") return binary_literal(value);
  if (word == "interval") return interval_literal({{std::string(value)}});
  if (word != "date" && !word.starts_with("timestamp"))
    refuse("[UNSUPPORTED_TYPED_LITERAL] faro has no literals of the type " + quote(keyword, 60));
  const DataType type = DataType::parse(word);
  std::string shown;
  if (const auto days = parse_date(value); days && type.kind == Kind::date) {
    append_date(shown, *days);
  } else if (const auto time = parse_timestamp(value); time && type.kind != Kind::date) {
    if (time->days) append_timestamp(shown, checked_micros(*time->days, time->micros));
  } else if (!is_special_day(value)) {
    refuse(fmt::format("[INVALID_TYPED_LITERAL] {} is no {}", quote(value, 60), type.text()));
  }
  Term term = cast(string_literal(value), type);
  term.name = fmt::format("{} '{}'", type.text(), shown.empty() ? value : shown);
  return term;
}

Term interval_literal(std::span<const std::string> parts) {
  const auto [value, type] = parse_interval_literal(parts);
  std::string name;
  return {fmt::format("{}({})", type.is_year_month() ? "to_months" : "faro_day_time", value),
          type,
          append_interval(name, value, type),
          {},
          true};
}

}  // namespace faro::sql::dialect
