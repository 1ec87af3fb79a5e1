#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "formats/text/time_text.h"
#include "formats/text/time_zone.h"
#include "functions/parameters.h"
#include "functions/scalar/values.h"
#include "functions/text/datetime_pattern.h"

namespace faro::sql::dialect {
namespace {

// A unit of trunc or of timestampadd. It is so many months, days or microseconds.
struct TimeUnit {
  std::string_view names;
  int months = 0;
  int days = 0;
  std::int64_t micros = 0;

  explicit TimeUnit(std::string_view name);
  constexpr TimeUnit(std::string_view all, int in_months, int in_days, std::int64_t in_micros)
      : names(all), months(in_months), days(in_days), micros(in_micros) {}
};

constexpr TimeUnit kTimeUnits[]{{"year yyyy yy", 12, 0, 0},
                                {"quarter", 3, 0, 0},
                                {"month mm mon", 1, 0, 0},
                                {"week", 0, 7, 0},
                                {"day dd", 0, 1, 0},
                                {"hour", 0, 0, 3600 * kMicrosPerSecond},
                                {"minute", 0, 0, 60 * kMicrosPerSecond},
                                {"second", 0, 0, kMicrosPerSecond},
                                {"millisecond", 0, 0, 1000},
                                {"microsecond", 0, 0, 1}};

// An unknown one has no names.
TimeUnit::TimeUnit(std::string_view name) {
  for (const TimeUnit& unit : kTimeUnits) {
    if (std::ranges::count(words_of(unit.names), to_lower(name)) > 0) *this = unit;
  }
}

const TimeUnit& counted_unit(NativeRow& row) {
  if (equal_ignoring_case(row.text(0), "dayofyear")) return kTimeUnits[4];
  const TimeUnit& unit = row.compiled<TimeUnit>(0);
  if (unit.names.empty())
    throw Error(ErrorCode::invalid_argument, "[INVALID_PARAMETER_VALUE.DATETIME_UNIT] " +
                                                 quote(row.text(0), 40) +
                                                 " is no unit such as YEAR, DAY or SECOND");
  return unit;
}

std::int64_t day_of(std::int64_t micros) { return divide_down(micros, kMicrosPerDay); }

// Of a time that comes twice, Java keeps the one with the offset that it had before.
std::int64_t instant_like(TimeZone& zone, std::int64_t local, std::int64_t earlier_instant) {
  const std::int64_t offset = local_time(zone, earlier_instant) - earlier_instant;
  return local_time(zone, local - offset) == local ? local - offset : zone.instant_of(local);
}

std::int64_t moved(TimeZone& zone, std::int64_t instant, std::int64_t months, std::int64_t days,
                   std::int64_t micros) {
  for (const bool by_months : {true, false}) {
    if ((by_months ? months : days) == 0) continue;
    const std::int64_t local = local_time(zone, instant);
    const std::int64_t day =
        by_months ? CivilDate::of(day_of(local)).plus_months(months).days() : day_of(local) + days;
    instant = instant_like(zone, checked_micros(day, modulo(local, kMicrosPerDay)), instant);
  }
  return checked_micros(day_of(instant) + day_of(micros),
                        modulo(instant, kMicrosPerDay) + modulo(micros, kMicrosPerDay));
}

void add_units(NativeRow& row) {
  const TimeUnit& unit = counted_unit(row);
  const std::int64_t count = row.bigint(1);
  const Int128 micros = Int128{count} * unit.micros;
  constexpr std::int64_t kMostDays = 250'000'000;
  if (unit.micros == 0 ? count < -kMostDays || count > kMostDays
                       : micros != static_cast<std::int64_t>(micros))
    return row.fail("[DATETIME_OVERFLOW] a timestamp is out of range");
  row.give(moved(row.zone(3), row.bigint(2), count * unit.months, count * unit.days,
                 static_cast<std::int64_t>(micros)));
}

void units_between(NativeRow& row) {
  const TimeUnit& unit = counted_unit(row);
  const Int128 micros = Int128{row.bigint(2)} - row.bigint(1);
  if (unit.months == 0)
    return row.give(static_cast<std::int64_t>(micros / (unit.micros + unit.days * kMicrosPerDay)));
  const std::int64_t first_day = day_of(row.bigint(1));
  std::int64_t last_day = day_of(row.bigint(2));
  const std::int64_t later =
      modulo(row.bigint(2), kMicrosPerDay) - modulo(row.bigint(1), kMicrosPerDay);
  if (last_day > first_day && later < 0) --last_day;
  if (last_day < first_day && later > 0) ++last_day;
  const auto packed = [](std::int64_t days) {
    const CivilDate date = CivilDate::of(days);
    return (std::int64_t{date.year} * 12 + date.month) * 32 + date.day;
  };
  row.give((packed(last_day) - packed(first_day)) / 32 / unit.months);
}

std::int64_t first_day_of(const TimeUnit& unit, std::int64_t days) {
  if (unit.months == 0) return days - modulo(days + 3, unit.days);
  const CivilDate date = CivilDate::of(days);
  return CivilDate{date.year, date.month - (date.month - 1) % unit.months}.days();
}

void truncate_timestamp(NativeRow& row) {
  const TimeUnit& unit = row.compiled<TimeUnit>(0);
  if (unit.names.empty()) return row.give_null();
  TimeZone& zone = row.zone(2);
  const std::int64_t local = local_time(zone, row.bigint(1));
  if (unit.months > 0 || unit.days > 1)
    return row.give(zone.instant_of(checked_micros(first_day_of(unit, day_of(local)), 0)));
  const std::int64_t size = unit.micros + unit.days * kMicrosPerDay;
  row.give(instant_like(zone, local - modulo(local, size), row.bigint(1)));
}

void months_between(NativeRow& row) {
  TimeZone& zone = row.zone(3);
  std::array<CivilDate, 2> dates;
  std::array<std::int64_t, 2> seconds{};
  for (std::size_t i = 0; i < 2; ++i) {
    const std::int64_t day = day_of(local_time(zone, row.bigint(i)));
    dates[i] = CivilDate::of(day);
    seconds[i] = (row.bigint(i) - zone.instant_of(day * kMicrosPerDay)) / kMicrosPerSecond +
                 dates[i].day * kSecondsPerDay;
  }
  const auto& [a, b] = dates;
  double months = (a.year - b.year) * 12 + a.month - b.month;
  if (a.day == b.day || (a.day == a.days_of_month() && b.day == b.days_of_month()))
    return row.give(months);
  months += static_cast<double>(seconds[0] - seconds[1]) / (31 * kSecondsPerDay);
  row.give(row.get<bool>(2) ? std::floor(months * 1e8 + 0.5) / 1e8 : months);
}

void next_day(NativeRow& row) {
  const std::string_view name = row.text(1);
  for (int day = 0; day < 7; ++day) {
    const std::string_view whole = kDayNames[day];
    if (equal_ignoring_case(
            name, name.size() == 2 || name.size() == 3 ? whole.substr(0, name.size()) : whole)) {
      const std::int64_t start = std::int64_t{row.integer(0)} + 1;
      return row.give(checked_date(start + modulo(day - 4 - start, 7)));
    }
  }
  row.fail("[ILLEGAL_DAY_OF_WEEK] " + quote(name, 40) + " is no day of the week");
}

std::optional<std::int64_t> given_day(NativeRow& row) {
  const CivilDate date{row.integer(0), row.integer(1), row.integer(2)};
  if (date.exists()) return date.days();
  row.fail(fmt::format("[DATETIME_FIELD_OUT_OF_BOUNDS] there is no day {}-{}-{}", date.year,
                       date.month, date.day));
  return {};
}

void make_local(NativeRow& row) {
  const int hour = row.integer(3);
  const int minute = row.integer(4);
  const std::int64_t micros = row.bigint(5);
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || micros < 0 ||
      micros > 60 * kMicrosPerSecond)
    return row.fail("[DATETIME_FIELD_OUT_OF_BOUNDS] an hour, a minute or a second is out of range");
  if (const std::optional<std::int64_t> day = given_day(row))
    row.give(checked_micros(*day, (hour * 60 + minute) * 60 * kMicrosPerSecond + micros));
}

void fail_to_read(NativeRow& row) {
  row.fail(
      fmt::format("[CANNOT_PARSE_TIMESTAMP] {} does not match the pattern {}; "
                  "try_to_timestamp gives a NULL instead",
                  quote(row.text(0), 80), quote(row.text(1), 80)));
}

void read_time(NativeRow& row) {
  const auto time = row.compiled<DatetimePattern>(1).parse(row.text(0));
  TimeZone* zone = !time ? nullptr : time->zone.empty() ? &row.zone(2) : find_zone(row, time->zone);
  zone != nullptr ? row.give(zone->instant_of(time->local_micros)) : fail_to_read(row);
}

void timestamp_of_seconds(NativeRow& row) {
  if (is_real(row, 0)) {
    if (!std::isfinite(real_of(row, 0))) return row.give_null();
    return row.give(checked_micros(0, saturated(real_of(row, 0) * 1e6)));
  }
  Digits micros = digits_of(row, 0);
  const std::optional<std::int64_t> value = parse_integer(micros.shift(6).append(row.buffer(), 0));
  if (!value || micros.fraction_digits() > 0)
    return row.fail("[DATETIME_OVERFLOW] the seconds are too many, or finer than microseconds");
  row.give(checked_micros(0, *value));
}

constexpr Native kDateNativeRows[]{
    {"add_months", "date int", "date",
     [](NativeRow& row) {
       row.give(checked_date(CivilDate::of(row.integer(0)).plus_months(row.integer(1)).days()));
     }},
    {"add_interval", "timestamp calendar string", "timestamp",
     [](NativeRow& row) {
       const auto by = row.get<duckdb_interval>(1);
       row.give(moved(row.zone(2), row.bigint(0), by.months, by.days, by.micros));
     }},
    {"add_units", "string long timestamp string", "timestamp", add_units},
    {"units_between", "string ntz ntz", "long", units_between},
    {"months_between", "timestamp timestamp boolean string", "double", months_between},
    {"next_day", "date string", "date", next_day},
    {"trunc", "date string", "date",
     [](NativeRow& row) {
       const TimeUnit& unit = row.compiled<TimeUnit>(1);
       if (unit.months == 0 && unit.days <= 1) return row.give_null();
       row.give(checked_date(first_day_of(unit, row.integer(0))));
     }},
    {"date_trunc", "string timestamp string", "timestamp", truncate_timestamp},
    {"make_date", "int int int", "date",
     [](NativeRow& row) { row.give(checked_date(given_day(row).value())); }},
    {"make_local", "int int int int int decimal(16,6)", "ntz", make_local, kHasTry},
    {"timestamp_seconds", "any", "timestamp", timestamp_of_seconds},
    {"to_zone", "timestamp string", "ntz",
     [](NativeRow& row) { row.give(local_time(given_zone(row, 1), row.bigint(0))); }},
    {"from_zone", "ntz string", "timestamp",
     [](NativeRow& row) {
       row.give(given_zone(row, 1).instant_of(checked_micros(0, row.bigint(0))));
     }},
    {"write_time", "timestamp string string", "string",
     [](NativeRow& row) {
       const std::int64_t local = local_time(row.zone(2), row.bigint(0));
       const auto offset = static_cast<int>((local - row.bigint(0)) / kMicrosPerSecond);
       row.give_text(
           row.compiled<DatetimePattern>(1).append(row.buffer(), local, offset, row.text(2)));
     }},
    {"read_time", "string string string", "timestamp", read_time, kHasTry},
    {"read_local", "string string", "ntz",
     [](NativeRow& row) {
       const auto time = row.compiled<DatetimePattern>(1).parse(row.text(0));
       time ? row.give(time->local_micros) : fail_to_read(row);
     }},
};

}  // namespace

extern const Natives kDateNatives{kDateNativeRows};

}  // namespace faro::sql::dialect
