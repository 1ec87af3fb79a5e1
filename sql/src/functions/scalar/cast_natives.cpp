#include <fmt/core.h>

#include <cmath>

#include "faro/base/text.h"
#include "formats/text/time_zone.h"
#include "functions/scalar/values.h"
#include "functions/text/interval_text.h"

namespace faro::sql::dialect {
namespace {

// An interval's type, which SQL passes as text.
struct IntervalType {
  explicit IntervalType(std::string_view ddl) : type(DataType::parse(ddl)) {}
  DataType type;
};

std::string_view integer_name(int bits) {
  return bits == 8 ? "TINYINT" : bits == 16 ? "SMALLINT" : bits == 32 ? "INT" : "BIGINT";
}

bool fits_bits(Int128 value, int bits) {
  return value >> (bits - 1) == 0 || value >> (bits - 1) == -1;
}

void fail_to_parse(NativeRow& row, std::string_view type) {
  if (row.is_trying()) return row.give_null();
  row.fail(
      fmt::format("[CAST_INVALID_INPUT] {} cannot be cast to {}; try_cast gives a NULL instead",
                  quote(row.text(0), 80), type));
}

template <class T>
void give_parsed(NativeRow& row, const std::optional<T>& value, std::string_view type) {
  value ? row.give(*value) : fail_to_parse(row, type);
}

std::string& number_text(NativeRow& row) {
  const NativeColumn& column = row.column(0);
  if (column.type == DUCKDB_TYPE_FLOAT) return row.buffer() += java_text(row.get<float>(0));
  if (column.type == DUCKDB_TYPE_DOUBLE) return row.buffer() += java_text(row.real(0));
  return digits_of(row, 0).append(row.buffer(), column.scale);
}

void fail_to_fit(NativeRow& row, std::string_view type) {
  row.fail(fmt::format("[CAST_OVERFLOW] {} does not fit {}; try_cast gives a NULL instead",
                       number_text(row), type));
}

// Without its fraction.
Int128 whole_part(const NativeRow& row, int shift) {
  Int128 value = row.column(0).digits(row.row());
  for (int power = shift; power < row.column(0).scale; ++power) value /= 10;
  for (int power = row.column(0).scale; power < shift && fits_bits(value, 100); ++power)
    value *= 10;
  return value;
}

void cut_to_integer(NativeRow& row) {
  const bool is_huge = is_real(row, 0) && !(std::abs(real_of(row, 0)) <= 0x1p63);
  const Int128 value = is_real(row, 0) ? saturated(real_of(row, 0)) : whole_part(row, 0);
  if (is_huge || !fits_bits(value, row.integer(1)))
    return fail_to_fit(row, integer_name(row.integer(1)));
  row.give(static_cast<std::int64_t>(value));
}

void seconds_to_timestamp(NativeRow& row) {
  if (is_real(row, 0) && !std::isfinite(real_of(row, 0))) return fail_to_fit(row, "TIMESTAMP");
  const Int128 micros = is_real(row, 0) ? saturated(real_of(row, 0) * 1e6) : whole_part(row, 6);
  // Spark would give the last timestamp, which DuckDB takes for an infinity.
  const auto days = static_cast<std::int64_t>(micros / kMicrosPerDay);
  row.give(checked_micros(fits_bits(micros, 64) ? days : INT32_MAX,
                          static_cast<std::int64_t>(micros % kMicrosPerDay)));
}

void string_to_boolean(NativeRow& row) {
  const std::string_view text = trim_controls(row.text(0));
  for (const std::string_view word : {"true", "t", "yes", "y", "1"}) {
    if (equal_ignoring_case(text, word)) return row.give(true);
  }
  for (const std::string_view word : {"false", "f", "no", "n", "0"}) {
    if (equal_ignoring_case(text, word)) return row.give(false);
  }
  fail_to_parse(row, "BOOLEAN");
}

void string_to_decimal(NativeRow& row) {
  const int precision = row.integer(1);
  const int scale = row.integer(2);
  const std::optional<Numeral> number = Numeral::parse(trim_controls(row.text(0)));
  if (!number) return fail_to_parse(row, "DECIMAL");
  if (const auto digits = number->scaled(precision, scale, false))
    return row.give_text(Digits(*digits, scale).append(row.buffer(), scale));
  row.fail(fmt::format("[NUMERIC_VALUE_OUT_OF_RANGE] {} does not fit DECIMAL({},{})",
                       quote(row.text(0), 80), precision, scale));
}

void string_to_timestamp(NativeRow& row) {
  const std::optional<WrittenTime> time = parse_timestamp(row.text(0));
  TimeZone* zone = !time ? nullptr : time->zone.empty() ? &row.zone(1) : find_zone(row, time->zone);
  if (zone == nullptr) return fail_to_parse(row, "TIMESTAMP");
  const std::int64_t days =
      time->days ? *time->days : divide_down(local_time(*zone, row.bigint(2)), kMicrosPerDay);
  row.give(zone->instant_of(checked_micros(days, time->micros)));
}

void string_to_local(NativeRow& row) {
  const std::optional<WrittenTime> time = parse_timestamp(row.text(0));
  if (!time || !time->days || (!time->zone.empty() && find_zone(row, time->zone) == nullptr))
    return fail_to_parse(row, "TIMESTAMP_NTZ");
  row.give(checked_micros(*time->days, time->micros));
}

void give_interval(NativeRow& row, std::int64_t value, bool is_year_month) {
  row.give(is_year_month ? duckdb_interval{static_cast<std::int32_t>(value), 0, 0}
                         : day_time(value));
}

void interval_to_string(NativeRow& row) {
  const DataType& type = row.compiled<IntervalType>(1).type;
  const auto value = row.get<duckdb_interval>(0);
  std::string& out = row.buffer();
  row.give_text(
      type.first_unit == DataType::Unit::none
          ? append_calendar_interval(out, value.months, value.days, value.micros)
          : append_interval(out, type.is_year_month() ? value.months : micros_of(value), type));
}

void join_texts(NativeRow& row) {
  const auto list = row.get<duckdb_list_entry>(0);
  std::string& out = row.buffer();
  for (std::size_t i = 0; i < list.length; ++i) {
    (out += i > 0 ? ", " : "") +=
        string_of(row.column(0).children[0].at<duckdb_string_t>(list.offset + i));
  }
  row.give_text(out);
}

constexpr Native kCastNativeRows[]{
    {"parse_integer", "string int", "long",
     [](NativeRow& row) {
       std::optional<std::int64_t> value = parse_integer(row.text(0));
       if (value && !fits_bits(*value, row.integer(1))) value.reset();
       give_parsed(row, value, integer_name(row.integer(1)));
     },
     kHasTry},
    {"parse_float", "string", "float",
     [](NativeRow& row) { give_parsed(row, parse_real<float>(row.text(0)), "FLOAT"); }, kHasTry},
    {"parse_double", "string", "double",
     [](NativeRow& row) { give_parsed(row, parse_real<double>(row.text(0)), "DOUBLE"); }, kHasTry},
    {"parse_boolean", "string", "boolean", string_to_boolean, kHasTry},
    {"parse_decimal", "string int int", "string", string_to_decimal, kHasTry},
    {"parse_date", "string", "date",
     [](NativeRow& row) { give_parsed(row, parse_date(row.text(0)), "DATE"); }, kHasTry},
    {"parse_timestamp", "string string timestamp", "timestamp", string_to_timestamp, kHasTry},
    {"parse_local", "string", "ntz", string_to_local, kHasTry},
    {"parse_interval", "string string", "calendar",
     [](NativeRow& row) {
       const DataType& type = row.compiled<IntervalType>(1).type;
       const std::optional<std::int64_t> value = parse_interval(row.text(0), type);
       value ? give_interval(row, *value, type.is_year_month()) : fail_to_parse(row, type.text());
     },
     kHasTry},

    {"number_text", "any", "string", [](NativeRow& row) { row.give_text(number_text(row)); }},
    {"binary_text", "binary", "string", [](NativeRow& row) { row.give_text(row.text(0)); }},
    {"date_text", "date", "string",
     [](NativeRow& row) { row.give_text(append_date(row.buffer(), row.integer(0))); }},
    {"timestamp_text", "ntz", "string",
     [](NativeRow& row) { row.give_text(append_timestamp(row.buffer(), row.bigint(0))); }},
    {"interval_text", "calendar string", "string", interval_to_string},
    {"join", "any", "string", join_texts},

    {"cut", "any int", "long", cut_to_integer, kHasTry},
    {"rescale", "any int int", "string",
     [](NativeRow& row) {
       if (is_real(row, 0) && !std::isfinite(real_of(row, 0))) return row.give_null();
       give_decimal(row, digits_of(row, 0), row.integer(1), row.integer(2));
     },
     kHasTry},
    {"to_double", "any", "double", [](NativeRow& row) { row.give(real_of(row, 0)); }},
    {"to_float", "any", "float",
     [](NativeRow& row) {
       row.give(is_real(row, 0) ? static_cast<float>(real_of(row, 0))
                                : digits_of(row, 0).to_real<float>());
     }},

    {"local", "timestamp string", "ntz",
     [](NativeRow& row) { row.give(local_time(row.zone(1), row.bigint(0))); }},
    {"instant", "ntz string", "timestamp",
     [](NativeRow& row) { row.give(row.zone(1).instant_of(checked_micros(0, row.bigint(0)))); }},
    {"seconds", "timestamp", "long",
     [](NativeRow& row) { row.give(divide_down(row.bigint(0), kMicrosPerSecond)); }},
    {"from_seconds", "any", "timestamp", seconds_to_timestamp, kHasTry},

    {"months", "calendar", "long",
     [](NativeRow& row) { row.give<std::int64_t>(row.get<duckdb_interval>(0).months); }},
    {"micros", "calendar", "long",
     [](NativeRow& row) { row.give(micros_of(row.get<duckdb_interval>(0))); }},
    {"day_time", "long", "calendar", [](NativeRow& row) { row.give(day_time(row.bigint(0))); }},
    {"count_units", "any long boolean", "calendar",
     [](NativeRow& row) {
       const Int128 value = row.column(0).digits(row.row()) * row.bigint(1);
       if (!fits_bits(value, row.get<bool>(2) ? 32 : 64)) return fail_to_fit(row, "an INTERVAL");
       give_interval(row, static_cast<std::int64_t>(value), row.get<bool>(2));
     },
     kHasTry},
};

}  // namespace

extern const Natives kCastNatives{kCastNativeRows};

}  // namespace faro::sql::dialect
