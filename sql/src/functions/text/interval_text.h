#pragma once

#include <optional>
#include <span>
#include <string>

#include "faro/sql/types.h"

namespace faro::sql::dialect {

/// A value of a year-month interval is its months, and one of a day-time interval its microseconds.
struct Interval {
  std::int64_t value = 0;
  DataType type;
};

/// The months or microseconds of a unit.
std::int64_t size_of(DataType::Unit unit);

/// Reads what follows INTERVAL: see interval_literal. Throws if it is malformed.
Interval parse_interval_literal(std::span<const std::string> parts);
/// Reads such as "1-2" or "INTERVAL '1-2' YEAR TO MONTH", as a cast does.
std::optional<std::int64_t> parse_interval(std::string_view text, const DataType& type);
/// Such as "INTERVAL '1 02' DAY TO HOUR".
std::string& append_interval(std::string& out, std::int64_t value, const DataType& type);
/// Such as "1 years 3 days 4.5 seconds".
std::string& append_calendar_interval(std::string& out, int months, int days, std::int64_t micros);

}  // namespace faro::sql::dialect
