#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "formats/text/time_text.h"

namespace faro::sql {
namespace {

// How often a letter may come, which is 0 if it is not known.
int most_repeats(char letter) {
  switch (letter) {
    case 'a': return 1;
    case 'd':
    case 'H':
    case 'h':
    case 'm':
    case 's': return 2;
    case 'X':
    case 'x':
    case 'Z': return 3;
    case 'y':
    case 'M':
    case 'E': return 4;
    case 'S': return 9;
    default: return 0;
  }
}

bool take_pattern_part(TimeText& in, char letter, int count) {
  int ignored = 0;
  switch (letter) {
    case 'y':
      if (count != 2) return in.take_number(in.year, count == 1 ? 1 : 4, 4);
      if (!in.take_number(in.year, 2, 2)) return false;
      in.year += 2000;
      return true;
    case 'M':
      return count > 2 ? in.take_name(in.month, kMonthNames) : in.take_number(in.month, count, 2);
    case 'd': return in.take_number(in.day, count, 2);
    case 'E': return in.take_name(ignored, kDayNames);
    case 'h': in.twelve_hours = true; [[fallthrough]];
    case 'H': in.has_time = true; return in.take_number(in.hour, count, 2);
    case 'm': return in.take_number(in.minute, count, 2);
    case 's': return in.take_number(in.second, count, 2);
    case 'S': return in.take_fraction(count);
    case 'a': return in.take_half_of_day();
    default: return in.take_offset();
  }
}

void append_padded(Buffer& out, std::int64_t number, int least) {
  std::array<char, 20> digits;
  char* const end = digits.data() + digits.size();
  char* start = end;
  for (; number > 0 || end - start < least; number /= 10)
    *--start = static_cast<char>('0' + number % 10);
  out.append(as_bytes({start, end}));
}

void append_offset(Buffer& out, int offset, char letter, int count) {
  if (offset == 0 && letter == 'X') return out.append_le('Z');
  out.append_le(offset < 0 ? '-' : '+');
  offset = std::abs(offset);
  append_padded(out, offset / 3600, 2);
  if (count == 1 && letter != 'Z' && offset % 3600 == 0) return;
  const bool colons = count == 3 && letter != 'Z';
  if (colons) out.append_le(':');
  append_padded(out, offset / 60 % 60, 2);
  // Before there were time zones, offsets had seconds.
  if (!colons || offset % 60 == 0) return;
  out.append_le(':');
  append_padded(out, offset % 60, 2);
}

void append_year(Buffer& out, int year, int count) {
  if (count == 2) return append_padded(out, std::abs(year) % 100, 2);
  if (year < 0 || year > 9999) out.append_le(year < 0 ? '-' : '+');
  append_padded(out, std::abs(year), count);
}

void append_fraction(Buffer& out, std::int64_t micros, int count) {
  append_padded(out, micros * 1000, 9);
  out.resize(out.size() - 9 + count);
}

void append_time_name(Buffer& out, std::string_view name, int count) {
  out.append(as_bytes(count < 4 ? name.substr(0, 3) : name));
}

}  // namespace

TimePattern::TimePattern(std::string_view pattern, std::string_view option) {
  const auto refuse = [&](std::string_view fault) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the option {} is {}, which {}; write it like \"dd/MM/yyyy HH:mm:ss\"",
                            option, quote(pattern), fault));
  };
  bool quoted = false;
  bool optional = false;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (pattern.substr(at, 2) == "''") {
      parts_.push_back({.literal = pattern[++at]});
    } else if (c == '\'') {
      quoted = !quoted;
    } else if (!quoted && (c == '[' || c == ']')) {
      if (optional == (c == '[')) refuse("has a bracket out of place");
      optional = !optional;
      parts_.push_back({c});
    } else if (!quoted && (c | 0x20) >= 'a' && (c | 0x20) <= 'z') {
      const std::size_t count = std::min(pattern.find_first_not_of(c, at), pattern.size()) - at;
      if (count > static_cast<std::size_t>(most_repeats(c)))
        refuse("has the unknown part " + quote(pattern.substr(at, count)));
      parts_.push_back({c, static_cast<int>(count)});
      at += count - 1;
    } else {
      parts_.push_back({.literal = c});
    }
  }
  if (quoted || optional) refuse("leaves a quote or a bracket open");
  const auto has = [&](char letter) { return std::ranges::count(parts_, letter, &Part::letter); };
  if (has('m') > 0 && has('d') > 0 && has('M') == 0) refuse("has minutes (m) but no month (M)");
}

std::optional<Moment> TimePattern::parse(std::string_view text) const {
  TimeText in{text};
  std::optional<TimeText> at_bracket;
  for (auto part = parts_.begin(); part != parts_.end(); ++part) {
    if (part->letter == '[') {
      at_bracket = in;
    } else if (part->letter == ']') {
      at_bracket.reset();
    } else if (part->letter == 0 ? !in.take(part->literal)
                                 : !take_pattern_part(in, part->letter, part->count)) {
      if (!at_bracket) return {};
      in = *at_bracket;
      while (part[1].letter != ']') ++part;
    }
  }
  return in.moment();
}

void TimePattern::append(Buffer& out, std::int64_t micros, int offset) const {
  using namespace std::chrono;
  const sys_days today(days(divide_down(micros, kMicrosPerDay)));
  if (today < sys_days(year::min() / 1 / 1) || today > sys_days(year::max() / 12 / 31))
    throw Error(ErrorCode::bad_data, "a date is infinite or beyond the year 32767");
  const year_month_day date(today);
  const std::int64_t of_day = micros - today.time_since_epoch().count() * kMicrosPerDay;
  const std::int64_t second = of_day / kMicrosPerSecond;
  const auto month = static_cast<unsigned>(date.month());
  for (const auto& [letter, count, literal] : parts_) {
    switch (letter) {
      case 0: out.append_le(literal); break;
      case '[':
      case ']': break;
      case 'y': append_year(out, static_cast<int>(date.year()), count); break;
      case 'M':
        count > 2 ? append_time_name(out, kMonthNames[month - 1], count)
                  : append_padded(out, month, count);
        break;
      case 'd': append_padded(out, static_cast<unsigned>(date.day()), count); break;
      case 'E': append_time_name(out, kDayNames[weekday(today).c_encoding()], count); break;
      case 'H': append_padded(out, second / 3600, count); break;
      case 'h': append_padded(out, (second / 3600 + 11) % 12 + 1, count); break;
      case 'm': append_padded(out, second / 60 % 60, count); break;
      case 's': append_padded(out, second % 60, count); break;
      case 'S': append_fraction(out, of_day % kMicrosPerSecond, count); break;
      case 'a': out.append(as_bytes(second < kSecondsPerDay / 2 ? "AM" : "PM")); break;
      default: append_offset(out, offset, letter, count);
    }
  }
}

}  // namespace faro::sql
