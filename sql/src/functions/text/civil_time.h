#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/text/times.h"

namespace faro::sql::dialect {

inline std::int64_t modulo(std::int64_t value, std::int64_t by) { return (value % by + by) % by; }

/// A day of the Gregorian calendar. Spark's years go far beyond those of std::chrono.
struct CivilDate {
  int year = 1970;
  int month = 1;
  int day = 1;

  static CivilDate of(std::int64_t days);
  /// Since 1970.
  std::int64_t days() const;
  int days_of_month() const;
  bool exists() const;
  /// A day that the other month lacks becomes its last.
  CivilDate plus_months(std::int64_t months) const;
};

/// Each throws for what a DATE or a TIMESTAMP cannot hold.
std::int32_t checked_date(std::int64_t days);
std::int64_t checked_micros(std::int64_t days, std::int64_t micros);
bool fits_date(std::int64_t days);
bool fits_timestamp(std::int64_t days);

void append_padded(std::string& out, std::uint64_t number, int least);
/// The point and the digits of a second's fraction, without the zeros at its end. Nothing for 0.
void append_fraction(std::string& out, std::uint64_t micros);

// As Spark's casts write and read them.

std::string& append_date(std::string& out, std::int64_t days);
std::string& append_timestamp(std::string& out, std::int64_t local_micros);
std::optional<std::int32_t> parse_date(std::string_view text);

struct WrittenTime {
  std::optional<std::int64_t> days;  ///< A time of day alone has none.
  std::int64_t micros = 0;           ///< Of the day.
  std::string_view zone{};
};
std::optional<WrittenTime> parse_timestamp(std::string_view text);
/// The seconds ahead of UTC, for a zone such as "Z", "+1:30" or "GMT-08".
std::optional<int> parse_zone_offset(std::string_view text);

}  // namespace faro::sql::dialect
