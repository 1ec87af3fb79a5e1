#pragma once

#include <array>
#include <span>

#include "formats/text/times.h"

namespace faro::sql {

inline constexpr std::array<std::string_view, 12> kMonthNames{
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
inline constexpr std::array<std::string_view, 7> kDayNames{
    "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};

/// Takes the parts of a date or a time off a text, and keeps what they say. Each call returns
/// whether its part was there.
struct TimeText {
  std::string_view rest;
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int nanos = 0;
  std::optional<int> offset;
  bool has_time = false;
  bool twelve_hours = false;
  bool afternoon = false;

  bool take(char mark) {
    if (!rest.starts_with(mark)) return false;
    rest.remove_prefix(1);
    return true;
  }
  bool take_number(int& number, std::size_t least, std::size_t most) {
    std::size_t size = 0;
    int value = 0;
    for (; size < most && size < rest.size() && rest[size] >= '0' && rest[size] <= '9'; ++size)
      value = value * 10 + (rest[size] - '0');
    if (size < least) return false;
    number = value;
    rest.remove_prefix(size);
    return true;
  }
  bool take_word(std::string_view word);
  /// A name or its first three letters. `number` counts from 1.
  bool take_name(int& number, std::span<const std::string_view> names);
  bool take_fraction(std::size_t most);
  bool take_half_of_day();
  bool take_offset();

  /// Nothing if text is left, or if there is no such day or time.
  std::optional<Moment> moment() const;
};

}  // namespace faro::sql
