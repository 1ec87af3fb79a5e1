#pragma once

#include "functions/native.h"
#include "functions/text/civil_time.h"
#include "functions/text/digits.h"

namespace faro::sql::dialect {

// What several files of natives do with their arguments.

/// An empty list whose memory lasts from row to row. It is the row's `state`.
template <class T>
std::vector<T>& kept_list(NativeRow& row) {
  if (!row.state.has_value()) row.state = std::vector<T>();
  auto& list = std::any_cast<std::vector<T>&>(row.state);
  list.clear();
  return list;
}

/// Puts U+FFFD for what is not UTF-8.
std::string& append_valid_utf8(std::string& out, std::string_view bytes);
/// Throws if a string of so many bytes is longer than Spark's can be.
void check_length(std::int64_t bytes);

/// For a parameter that is "any", whose argument is a number.
bool is_real(const NativeRow& row, std::size_t i);
double real_of(const NativeRow& row, std::size_t i);
/// A real must be finite.
Digits digits_of(const NativeRow& row, std::size_t i);
/// Gives the text of a DECIMAL(precision,scale), rounded half up, or fails if it does not fit.
void give_decimal(NativeRow& row, Digits value, int precision, int scale);
/// As Java casts it: a NaN is 0, and what is too large is the largest.
std::int64_t saturated(double value);

/// Throws if it has too many.
std::int64_t micros_of(const duckdb_interval& interval);
duckdb_interval day_time(std::int64_t micros);

/// A zone that a user names, or null if Java does not know it.
TimeZone* find_zone(NativeRow& row, std::string_view name);
/// The same for an argument. Throws if it is unknown.
TimeZone& given_zone(NativeRow& row, std::size_t i);
std::int64_t local_time(TimeZone& zone, std::int64_t instant);

}  // namespace faro::sql::dialect
