#include "formats/text/time_text.h"

#include <chrono>

#include "faro/base/text.h"

namespace faro::sql {
namespace {

bool take_year_first(TimeText& in) {
  const bool negative = in.take('-');
  const bool has_sign = negative || in.take('+');
  if (!in.take_number(in.year, 4, has_sign ? 5 : 4) || in.rest.empty()) return false;
  if (negative) in.year = -in.year;
  const char mark = in.rest[0];
  // 2024.1.5 is rather a version.
  const std::size_t least = mark == '.' ? 2 : 1;
  return (in.take('-') || in.take('/') || in.take('.')) && in.take_number(in.month, least, 2) &&
         in.take(mark) && in.take_number(in.day, least, 2);
}

bool take_year_last(TimeText& in, DateOrder order) {
  const auto gap = [&] {
    const bool marked = in.take('-') || in.take('/') || in.take('.') || in.take(',');
    return in.take(' ') || marked;
  };
  if (in.take_name(in.month, kMonthNames))
    return gap() && in.take_number(in.day, 1, 2) && gap() && in.take_number(in.year, 4, 4);
  if (!in.take_number(in.day, 1, 2) || in.rest.empty()) return false;
  const char mark = in.rest[0];
  if (!gap()) return false;
  if (in.take_name(in.month, kMonthNames)) return gap() && in.take_number(in.year, 4, 4);
  if (order == DateOrder::unknown || mark == ' ' || mark == ',') return false;
  if (!in.take_number(in.month, 1, 2) || !in.take(mark)) return false;
  if (order == DateOrder::month_first) std::swap(in.day, in.month);
  return in.take_number(in.year, 4, 4);
}

bool take_time_of_day(TimeText& in) {
  in.has_time = true;
  in.take(',');
  if (!in.take('T') && !in.take(' ')) return false;
  if (!in.take_number(in.hour, 1, 2) || !in.take(':') || !in.take_number(in.minute, 2, 2))
    return false;
  if (in.take(':')) {
    if (!in.take_number(in.second, 2, 2)) return false;
    if ((in.take('.') || in.take(',')) && !in.take_fraction(9)) return false;
  }
  if (in.rest.empty()) return true;
  in.take(' ');
  if (in.take_half_of_day()) in.take(' ');
  return in.rest.empty() || in.take_offset();
}

}  // namespace

bool TimeText::take_word(std::string_view word) {
  if (!equal_ignoring_case(rest.substr(0, word.size()), word)) return false;
  rest.remove_prefix(word.size());
  return true;
}

bool TimeText::take_name(int& number, std::span<const std::string_view> names) {
  if (rest.empty() || rest[0] < 'A') return false;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!take_word(names[i].substr(0, 3))) continue;
    take_word(names[i].substr(3));
    number = static_cast<int>(i) + 1;
    return true;
  }
  return false;
}

bool TimeText::take_fraction(std::size_t most) {
  const std::size_t before = rest.size();
  if (!take_number(nanos, 1, most)) return false;
  for (std::size_t digits = before - rest.size(); digits < 9; ++digits) nanos *= 10;
  return true;
}

bool TimeText::take_half_of_day() {
  afternoon = take_word("PM");
  twelve_hours = afternoon || take_word("AM");
  return twelve_hours;
}

bool TimeText::take_offset() {
  offset = 0;
  if (take('Z')) return true;
  const bool named = take_word("UTC") || take_word("GMT");
  const bool behind = take('-');
  if (!behind && !take('+')) return named;
  int hours = 0;
  int minutes = 0;
  int seconds = 0;
  if (!take_number(hours, named ? 1 : 2, 2)) return false;
  if (!take(':')) {
    take_number(minutes, 2, 2);
  } else if (!take_number(minutes, 2, 2) || (take(':') && !take_number(seconds, 2, 2))) {
    return false;
  }
  offset = (hours * 3600 + minutes * 60 + seconds) * (behind ? -1 : 1);
  return hours <= 18 && minutes < 60 && seconds < 60;
}

std::optional<Moment> TimeText::moment() const {
  if (!rest.empty() || year < -32767 || year > 32767) return {};
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok() || hour > (twelve_hours ? 12 : 23) || minute > 59 || second > 59) return {};
  const int hours = twelve_hours ? hour % 12 + (afternoon ? 12 : 0) : hour;
  const std::int64_t days = std::chrono::sys_days(date).time_since_epoch().count();
  const std::int64_t seconds = days * kSecondsPerDay + hours * 3600 + minute * 60 + second;
  return Moment{seconds * kMicrosPerSecond + nanos / 1000, offset, has_time, nanos % 1000 != 0};
}

std::optional<Moment> parse_moment(std::string_view text, DateOrder order) {
  TimeText in{text};
  if (!take_year_first(in)) {
    in = {text};
    if (!take_year_last(in, order)) return {};
  }
  if (!in.rest.empty() && !take_time_of_day(in)) return {};
  return in.moment();
}

std::optional<int> parse_offset(std::string_view text) {
  TimeText in{text};
  return in.take_offset() && in.rest.empty() ? in.offset : std::nullopt;
}

}  // namespace faro::sql
