#include "functions/text/civil_time.h"

#include <algorithm>
#include <charconv>
#include <chrono>

#include "faro/base/error.h"
#include "formats/text/time_text.h"
#include "functions/text/digits.h"

namespace faro::sql::dialect {
namespace {

// The calendar repeats after 400 years, so std::chrono needs to know only those from the year 0 on.
constexpr std::int64_t kDaysPerEra = 146'097;
constexpr std::int64_t kDaysBefore1970 = 719'528;

std::chrono::year year_of_era(int year) {
  return std::chrono::year(static_cast<int>(modulo(year, 400)));
}

// Returns whether it had the day. What follows a shorter date must be the end.
std::optional<bool> take_date(TimeText& in, std::size_t year_digits) {
  const bool negative = in.take('-');
  if (!negative) in.take('+');
  if (!in.take_number(in.year, 4, year_digits)) return {};
  if (negative) in.year = -in.year;
  for (int* part : {&in.month, &in.day}) {
    if (in.rest.empty()) return false;
    if (!in.take('-') || !in.take_number(*part, 1, 2)) return {};
  }
  return true;
}

std::optional<WrittenTime> take_clock(TimeText& in, std::optional<std::int64_t> days) {
  if (!in.take_number(in.hour, 1, 2)) return {};
  for (int* part : {&in.minute, &in.second}) {
    if (in.rest.empty()) break;
    if (!in.take(':') || !in.take_number(*part, 1, 2)) return {};
  }
  if (in.take('.')) in.take_fraction(6);
  const bool has_more_digits = !in.rest.empty() && in.rest[0] >= '0' && in.rest[0] <= '9';
  if (has_more_digits && in.rest.data()[-3] == ':') return {};
  in.rest.remove_prefix(std::min(in.rest.find_first_not_of("0123456789"), in.rest.size()));
  if (in.hour > 23 || in.minute > 59 || in.second > 59) return {};
  return WrittenTime{
      days, (in.hour * 3600 + in.minute * 60 + in.second) * kMicrosPerSecond + in.nanos / 1000,
      trim_controls(in.rest)};
}

}  // namespace

CivilDate CivilDate::of(std::int64_t days) {
  const std::int64_t era = divide_down(days + kDaysBefore1970, kDaysPerEra);
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(days - era * kDaysPerEra))};
  return {static_cast<int>(era * 400) + static_cast<int>(date.year()),
          static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day()))};
}

std::int64_t CivilDate::days() const {
  return std::chrono::sys_days(year_of_era(year) / month / day).time_since_epoch().count() +
         divide_down(year, 400) * kDaysPerEra;
}

int CivilDate::days_of_month() const {
  return static_cast<int>(
      static_cast<unsigned>((year_of_era(year) / month / std::chrono::last).day()));
}

bool CivilDate::exists() const {
  return month >= 1 && month <= 12 && day >= 1 && day <= days_of_month();
}

CivilDate CivilDate::plus_months(std::int64_t months) const {
  months += std::int64_t{year} * 12 + month - 1;
  CivilDate date{static_cast<int>(divide_down(months, 12)),
                 static_cast<int>(modulo(months, 12)) + 1};
  date.day = std::min(day, date.days_of_month());
  return date;
}

// DuckDB takes the outermost values for infinities.
bool fits_date(std::int64_t days) { return std::abs(days) < INT32_MAX; }
bool fits_timestamp(std::int64_t days) { return std::abs(days) < INT64_MAX / kMicrosPerDay - 2; }

std::int32_t checked_date(std::int64_t days) {
  if (!fits_date(days))
    throw Error(ErrorCode::bad_data, "[DATETIME_OVERFLOW] a date is out of range");
  return static_cast<std::int32_t>(days);
}

std::int64_t checked_micros(std::int64_t days, std::int64_t micros) {
  days += divide_down(micros, kMicrosPerDay);
  if (!fits_timestamp(days))
    throw Error(ErrorCode::bad_data, "[DATETIME_OVERFLOW] a timestamp is out of range");
  return days * kMicrosPerDay + modulo(micros, kMicrosPerDay);
}

void append_padded(std::string& out, std::uint64_t number, int least) {
  std::array<char, 20> room{};
  char* const end = std::to_chars(room.begin(), room.end(), number).ptr;
  out.append(std::max<std::ptrdiff_t>(least - (end - room.data()), 0), '0')
      .append(room.data(), end);
}

void append_fraction(std::string& out, std::uint64_t micros) {
  if (micros == 0) return;
  append_padded(out += '.', micros, 6);
  out.resize(out.find_last_not_of('0') + 1);
}

std::string& append_date(std::string& out, std::int64_t days) {
  const CivilDate date = CivilDate::of(days);
  if (date.year < 0 || date.year > 9999) out += date.year < 0 ? '-' : '+';
  append_padded(out, std::abs(date.year), 4);
  append_padded(out += '-', date.month, 2);
  append_padded(out += '-', date.day, 2);
  return out;
}

std::string& append_timestamp(std::string& out, std::int64_t local_micros) {
  append_date(out, divide_down(local_micros, kMicrosPerDay));
  const std::int64_t second = modulo(local_micros, kMicrosPerDay) / kMicrosPerSecond;
  append_padded(out += ' ', second / 3600, 2);
  append_padded(out += ':', second / 60 % 60, 2);
  append_padded(out += ':', second % 60, 2);
  append_fraction(out, modulo(local_micros, kMicrosPerSecond));
  return out;
}

std::optional<std::int32_t> parse_date(std::string_view text) {
  TimeText in{trim_controls(text)};
  if (!take_date(in, 7) || !(in.rest.empty() || in.take(' ') || in.take('T'))) return {};
  const CivilDate date{in.year, in.month, in.day};
  if (!date.exists() || !fits_date(date.days())) return {};
  return static_cast<std::int32_t>(date.days());
}

std::optional<WrittenTime> parse_timestamp(std::string_view text) {
  TimeText in{trim_controls(text)};
  if ((text.starts_with('T') && in.take('T')) || in.rest.find(':') <= 2) return take_clock(in, {});
  if (!take_date(in, 6)) return {};
  const CivilDate date{in.year, in.month, in.day};
  if (!date.exists() || !fits_timestamp(date.days())) return {};
  if (in.rest.empty()) return WrittenTime{date.days()};
  return in.take(' ') || in.take('T') ? take_clock(in, date.days()) : std::nullopt;
}

std::optional<int> parse_zone_offset(std::string_view text) {
  if (text == "Z") return 0;
  for (const std::string_view prefix : {"UTC", "GMT", "UT"}) {
    if (text == prefix) return 0;
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    break;
  }
  TimeText in{text};
  const bool behind = in.take('-');
  if ((!behind && !in.take('+')) || !in.take_number(in.hour, 1, 2)) return {};
  if (!in.take(':')) {
    if (in.take_number(in.minute, 2, 2)) in.take_number(in.second, 2, 2);
  } else if (!in.take_number(in.minute, in.rest.size() == 1 ? 1 : 2, 2) ||
             (in.take(':') && !in.take_number(in.second, 2, 2))) {
    return {};
  }
  const int offset = in.hour * 3600 + in.minute * 60 + in.second;
  if (!in.rest.empty() || in.minute > 59 || in.second > 59 || offset > 18 * 3600) return {};
  return behind ? -offset : offset;
}

}  // namespace faro::sql::dialect
