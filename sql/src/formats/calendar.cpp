#include "formats/calendar.h"

#include <algorithm>
#include <array>

namespace faro::sql {
namespace {

constexpr std::array<std::string_view, 6> kNamesOfUtc{"UTC",     "Etc/UTC", "GMT",
                                                      "Etc/GMT", "Z",       "+00:00"};
constexpr const char* kCalendarAdvice =
    ", and the file does not say by which calendar; set the option datetimeRebaseMode to "
    "CORRECTED, or to LEGACY if Spark 2 or an old Hive wrote it";

Int128 wide_floor(Int128 number, std::int64_t divisor) {
  return number / divisor - (number % divisor < 0 ? 1 : 0);
}

// Years start in March here, so that a leap day is the last of its year.
std::int64_t julian_shift(Int128 days) {
  constexpr std::int64_t kDaysSinceYearZero = 719'470;
  const Int128 year = wide_floor(4 * (days + kDaysSinceYearZero) + 3, 4 * 365 + 1);
  return static_cast<std::int64_t>(2 - wide_floor(year, 100) + wide_floor(year, 400));
}

}  // namespace

Calendar::Calendar(Kind kind, std::string_view zone)
    : kind_(kind), is_utc_(std::ranges::find(kNamesOfUtc, zone) != kNamesOfUtc.end()) {}

std::int64_t Calendar::early_date(const CellWriter& out, std::int64_t days) const {
  if (kind_ == Kind::unknown) out.refuse(std::string("a date before 1582-10-15") + kCalendarAdvice);
  return days + julian_shift(days);
}

std::int64_t Calendar::hybrid_date(const CellReader& in, std::size_t row) {
  const std::int64_t days = in.integer(row);
  if (days >= kReform) return days;
  // From above, since a leap day that only the Julian calendar has also gives the day after it.
  std::int64_t julian = days - julian_shift(days) + 2;
  while (julian + julian_shift(julian) > days) --julian;
  if (julian >= kReform || julian + julian_shift(julian) != days)
    in.refuse("a date that Java's old calendar lacks, such as 1582-10-10; choose Parquet");
  return julian;
}

std::int64_t Calendar::hybrid_timestamp(const CellReader& in, std::size_t row) {
  const std::int64_t micros = in.integer(row);
  if (micros < kYear1900)
    in.refuse("a timestamp before 1900, which Java's old calendar would shift; choose Parquet");
  return micros;
}

Int128 Calendar::early_timestamp(const CellWriter& out, Int128 micros) const {
  if (kind_ == Kind::unknown) out.refuse(std::string("a timestamp before 1900") + kCalendarAdvice);
  if (!is_utc_) {
    out.refuse(
        "a timestamp before 1900 by Java's old calendar, which faro can convert only from UTC; "
        "have Spark write it again as Parquet");
  }
  const Int128 days = wide_floor(micros, kMicrosPerDay);
  return days >= kReform ? micros : micros + Int128{julian_shift(days)} * kMicrosPerDay;
}

}  // namespace faro::sql
