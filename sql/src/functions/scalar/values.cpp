#include "functions/scalar/values.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "formats/text/time_zone.h"

namespace faro::sql::dialect {

void check_length(std::int64_t bytes) {
  if (bytes > INT32_MAX) throw Error(ErrorCode::bad_data, "a string would be longer than 2 GiB");
}

bool is_real(const NativeRow& row, std::size_t i) {
  return row.column(i).type == DUCKDB_TYPE_FLOAT || row.column(i).type == DUCKDB_TYPE_DOUBLE;
}

double real_of(const NativeRow& row, std::size_t i) {
  if (row.column(i).type == DUCKDB_TYPE_FLOAT) return row.get<float>(i);
  if (row.column(i).type == DUCKDB_TYPE_DOUBLE) return row.real(i);
  const Int128 digits = row.column(i).digits(row.row());
  const int scale = row.column(i).scale;
  // Up to here both are exact doubles, so their quotient is rounded once.
  if ((digits < 0 ? -digits : digits) >> 53 != 0 || scale > 22)
    return Digits(digits, scale).to_real<double>();
  double divisor = 1;
  for (int power = 0; power < scale; ++power) divisor *= 10;
  return static_cast<double>(static_cast<std::int64_t>(digits)) / divisor;
}

Digits digits_of(const NativeRow& row, std::size_t i) {
  if (is_real(row, i)) return Digits(real_of(row, i));
  return {row.column(i).digits(row.row()), row.column(i).scale};
}

void give_decimal(NativeRow& row, Digits value, int precision, int scale) {
  const std::string& text = value.round(scale, Rounding::half_up).append(row.buffer(), scale);
  if (value.whole_digits() <= precision - scale) return row.give_text(text);
  row.fail(fmt::format("[NUMERIC_VALUE_OUT_OF_RANGE] {} does not fit DECIMAL({},{})",
                       quote(text, 80), precision, scale));
}

std::int64_t saturated(double value) {
  if (std::isnan(value)) return 0;
  if (std::abs(value) >= 0x1p63) return value < 0 ? INT64_MIN : INT64_MAX;
  return static_cast<std::int64_t>(value);
}

std::int64_t micros_of(const duckdb_interval& interval) {
  const Int128 micros = Int128{interval.days} * kMicrosPerDay + interval.micros;
  if (micros != static_cast<std::int64_t>(micros))
    throw Error(ErrorCode::bad_data, "[INTERVAL_ARITHMETIC_OVERFLOW] an interval is too long");
  return static_cast<std::int64_t>(micros);
}

duckdb_interval day_time(std::int64_t micros) {
  return {0, static_cast<std::int32_t>(micros / kMicrosPerDay), micros % kMicrosPerDay};
}

TimeZone* find_zone(NativeRow& row, std::string_view name) {
  if (const std::optional<int> offset = parse_zone_offset(name)) {
    const int size = std::abs(*offset);
    return &row.zone_named(fmt::format("{}{:02}:{:02}:{:02}", *offset < 0 ? '-' : '+', size / 3600,
                                       size / 60 % 60, size % 60));
  }
  // DuckDB itself would take a name in any case.
  static const auto* const kNames = [&] {
    auto* names = new std::set<std::string, std::less<>>;
    for (auto& zone : Connection(row.database()).texts("SELECT name FROM pg_timezone_names()"))
      names->insert(std::move(zone[0]));
    return names;
  }();
  return kNames->contains(name) ? &row.zone_named(name) : nullptr;
}

TimeZone& given_zone(NativeRow& row, std::size_t i) {
  if (TimeZone* zone = find_zone(row, row.text(i))) return *zone;
  throw Error(ErrorCode::bad_data, "[INVALID_TIMEZONE] " + quote(row.text(i), 60) +
                                       " is no time zone such as 'Europe/Paris' or '+01:00'");
}

std::int64_t local_time(TimeZone& zone, std::int64_t instant) {
  const std::int64_t days = divide_down(instant, kMicrosPerDay);
  return checked_micros(
      days, modulo(instant, kMicrosPerDay) +
                zone.offset_at(divide_down(instant, kMicrosPerSecond)) * kMicrosPerSecond);
}

}  // namespace faro::sql::dialect
