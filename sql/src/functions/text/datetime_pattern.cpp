#include "functions/text/datetime_pattern.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "formats/text/time_text.h"
#include "functions/text/civil_time.h"
#include "functions/text/utf8.h"

namespace faro::sql::dialect {
namespace {

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

bool is_known_part(char letter, int count) {
  if (is_one_of(letter, "aF")) return count == 1;
  if (letter == 'V') return count == 2;
  if (letter == 'O') return count == 1 || count == 4;
  const int most = is_one_of(letter, "dHhKkms")  ? 2
                   : is_one_of(letter, "Dz")     ? 3
                   : is_one_of(letter, "GMLEQq") ? 4
                   : is_one_of(letter, "XxZ")    ? 5
                   : letter == 'y'               ? 6
                   : letter == 'S'               ? 9
                                                 : 0;
  return count <= most;
}

bool is_number_part(char letter, int count) {
  return is_one_of(letter, "yDdHhKkms") || (is_one_of(letter, "ML") && count <= 2);
}

bool has_fixed_width(char letter, int count) { return count == (letter == 'D' ? 3 : 2); }

std::string_view name_in(std::string_view name, int count) {
  return count < 4 ? name.substr(0, 3) : name;
}

void append_zone_offset(std::string& out, int offset, char letter, int count) {
  const bool is_localized = letter == 'O' || (letter == 'Z' && count == 4);
  if (is_localized) out += "GMT";
  if (letter == 'Z' && count < 4) count = 2;
  const int size = std::abs(offset);
  const bool has_seconds = (count > 3 || is_localized) && size % 60 != 0;
  const bool is_zero = size < 60 && !has_seconds;
  if (is_zero && is_localized) return;
  if (is_zero && (letter == 'X' || (letter == 'Z' && count == 5))) return out.push_back('Z');
  const std::string_view mark = is_localized || count == 3 || count == 5 ? ":" : "";
  append_padded(out += offset < 0 && !is_zero ? '-' : '+', size / 3600,
                is_localized && count == 1 ? 1 : 2);
  if (count > 1 || size / 60 % 60 != 0 || has_seconds)
    append_padded(out += mark, size / 60 % 60, 2);
  if (has_seconds) append_padded(out += mark, size % 60, 2);
}

void append_pattern_year(std::string& out, int year, int count) {
  if (count == 2) return append_padded(out, std::abs(year) % 100, 2);
  if (year < 0) out += '-';
  if (count >= 4 && year > 0 && std::ssize(std::to_string(year)) > count) out += '+';
  append_padded(out, std::abs(year), count);
}

void append_quarter(std::string& out, int quarter, int count) {
  constexpr std::string_view kOrdinals[]{"1st", "2nd", "3rd", "4th"};
  if (count == 4) {
    (out += kOrdinals[quarter - 1]) += " quarter";
  } else {
    append_padded(out += count == 3 ? "Q" : "", quarter, count == 2 ? 2 : 1);
  }
}

}  // namespace

// What a text has said so far. A field that comes twice must have the same value.
struct DatetimePattern::Reader {
  TimeText in;
  std::array<std::optional<int>, 12> fields{};
  std::string_view zone{};

  std::optional<int>& field(char letter) {
    return fields[std::string_view("yMdDHhKkmsSa").find(letter == 'L' ? 'M' : letter)];
  }
  bool set(char letter, int value) {
    return std::exchange(field(letter), value).value_or(value) == value;
  }

  bool take(const Part& part) {
    if (part.letter == 0) return in.take_word({&part.literal, 1});
    if (is_number_part(part.letter, part.count)) return take_number(part);
    if (part.letter == 'S') return in.take_fraction(part.count) && set('S', in.nanos);
    if (part.letter == 'a') return in.take_half_of_day() && set('a', in.afternoon ? 12 : 0);
    if (!is_one_of(part.letter, "ML")) return take_zone(part);
    const auto* month = std::ranges::find_if(kMonthNames, [&](std::string_view name) {
      return in.take_word(name_in(name, part.count));
    });
    return month != kMonthNames.end() &&
           set('M', static_cast<int>(month - kMonthNames.begin()) + 1);
  }

  bool take_number(const Part& part) {
    const bool is_fixed = has_fixed_width(part.letter, part.count);
    const bool is_year = part.letter == 'y' && !is_fixed;
    const bool negative = is_year && in.take('-');
    const bool has_plus = is_year && !negative && part.count >= 4 && in.take('+');
    const auto digits = std::ranges::find_if_not(in.rest, is_ascii_digit) - in.rest.begin();
    const auto most = is_fixed ? part.count : part.letter == 'D' && part.count == 2 ? 3 : 9;
    const auto size = std::clamp<std::ptrdiff_t>(digits - part.reserved, part.count, most);
    int value = 0;
    if (!in.take_number(value, size, size) || (negative && value == 0)) return false;
    if (is_year && part.count >= 4 && !negative && has_plus != (size > part.count)) return false;
    if (part.letter == 'y' && is_fixed) value += 2000;
    return set(part.letter, negative ? -value : value);
  }

  bool take_zone(const Part& part) {
    const std::string_view start = in.rest;
    if (part.letter == 'V') {
      const auto is_in_name = [](char c) {
        return is_ascii_letter(c) || is_ascii_digit(c) || is_one_of(c, "/_+-:");
      };
      in.rest = {std::ranges::find_if_not(start, is_in_name), start.end()};
    } else if (part.letter == 'z') {
      if (!in.take_word("UTC") && !in.take_word("GMT") && !in.rest.empty())
        throw Error(ErrorCode::unsupported, "of the names for z, faro reads only UTC and GMT");
    } else if (!take_offset(part.letter == 'Z' && part.count < 4 ? 2 : part.count,
                            part.letter == 'X' || (part.letter == 'Z' && part.count == 5))) {
      return false;
    }
    zone = {start.begin(), in.rest.begin()};
    if (zone == "z") zone = "Z";
    return !zone.empty();
  }

  bool take_offset(int count, bool has_z) {
    if (has_z && in.take_word("Z")) return true;
    int ignored = 0;
    const auto take_pair = [&] {
      TimeText ahead = in;
      if ((count % 2 == 1 && count > 1 && !ahead.take(':')) || !ahead.take_number(ignored, 2, 2))
        return false;
      in = ahead;
      return true;
    };
    if ((!in.take('+') && !in.take('-')) || !in.take_number(ignored, 2, 2)) return false;
    if (!take_pair()) return count == 1;
    if (count > 3) take_pair();
    return true;
  }

  std::optional<std::int64_t> days() {
    const CivilDate date{field('y').value_or(1970), field('M').value_or(1), field('d').value_or(1)};
    if (!date.exists()) return {};
    if (!field('D')) return date.days();
    const std::int64_t days = CivilDate{date.year}.days() + *field('D') - 1;
    const CivilDate found = CivilDate::of(days);
    const bool agrees = found.year == date.year && set('M', found.month) && set('d', found.day);
    return agrees ? std::optional(days) : std::nullopt;
  }

  std::optional<std::int64_t> micros_of_day() {
    const auto within = [&](char letter, int least, int most) {
      return field(letter).value_or(least) >= least && field(letter).value_or(least) <= most;
    };
    if (!within('H', 0, 23) || !within('k', 1, 24) || !within('K', 0, 11) || !within('h', 1, 12) ||
        !within('m', 0, 59) || !within('s', 0, 59))
      return {};
    if (field('k') && !set('H', *field('k') % 24)) return {};
    if (field('h') && !set('K', *field('h') % 12)) return {};
    if (field('H') && !(set('K', *field('H') % 12) && set('a', *field('H') / 12 * 12))) return {};
    const int hour = field('K').value_or(0) + field('a').value_or(0);
    return ((hour * 60 + field('m').value_or(0)) * 60 + field('s').value_or(0)) * kMicrosPerSecond +
           field('S').value_or(0) / 1000;
  }
};

DatetimePattern::DatetimePattern(std::string_view pattern) : pattern_(pattern) {
  bool quoted = false;
  int depth = 0;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (pattern.substr(at, 2) == "''") {
      parts_.push_back({.literal = pattern[++at]});
    } else if (c == '\'') {
      quoted = !quoted;
    } else if (quoted || !(is_ascii_letter(c) || is_one_of(c, "[]{}#"))) {
      parts_.push_back({.literal = c});
    } else if (c == '[' || c == ']') {
      depth += c == '[' ? 1 : -1;
      if (depth < 0 || depth > 20) refuse("has a bracket out of place");
      parts_.push_back({c});
    } else {
      const std::size_t count = std::min(pattern.find_first_not_of(c, at), pattern.size()) - at;
      if (count > 9 || !is_known_part(c, static_cast<int>(count)))
        refuse("has the unknown part " + quote(pattern.substr(at, count), 20));
      parts_.push_back({c, static_cast<int>(count)});
      can_parse_ = can_parse_ && !is_one_of(c, "EFQqGO") && !(c == 'Z' && count == 4);
      at += count - 1;
    }
  }
  if (quoted) refuse("leaves a quote open");
  parts_.insert(parts_.end(), depth, {']'});
  reserve_digits();
}

// So that "yyyyMMdd" leaves the last four digits to the month and the day.
void DatetimePattern::reserve_digits() {
  int following = 0;
  for (auto part = parts_.rbegin(); part != parts_.rend(); ++part) {
    part->reserved = following;
    const bool is_fixed =
        (is_number_part(part->letter, part->count) && has_fixed_width(part->letter, part->count)) ||
        (part->letter == 'S' && part->count == 1);
    following = is_fixed ? following + part->count : 0;
  }
}

void DatetimePattern::refuse(std::string_view fault) const {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("[INVALID_DATETIME_PATTERN] the pattern {} {}; write it like "
                          "'yyyy-MM-dd HH:mm:ss'",
                          quote(pattern_), fault));
}

std::optional<DatetimePattern::Parsed> DatetimePattern::parse(std::string_view text) const {
  if (!can_parse_) refuse("has a letter that faro can only print");
  Reader reader{{text}};
  std::vector<Reader> at_brackets;
  for (auto part = parts_.begin(); part != parts_.end(); ++part) {
    if (part->letter == '[') {
      at_brackets.push_back(reader);
    } else if (part->letter == ']') {
      at_brackets.pop_back();
    } else if (!reader.take(*part)) {
      if (at_brackets.empty()) return {};
      reader = at_brackets.back();
      for (int depth = 0; part[1].letter != ']' || depth > 0; ++part)
        depth += part[1].letter == '[' ? 1 : part[1].letter == ']' ? -1 : 0;
    }
  }
  const std::optional<std::int64_t> days = reader.days();
  const std::optional<std::int64_t> micros = reader.micros_of_day();
  if (!reader.in.rest.empty() || !days || !micros) return {};
  return Parsed{checked_micros(*days, *micros), reader.zone};
}

std::string& DatetimePattern::append(std::string& out, std::int64_t local_micros, int offset,
                                     std::string_view zone) const {
  const std::int64_t days = divide_down(local_micros, kMicrosPerDay);
  const CivilDate date = CivilDate::of(days);
  const std::int64_t second = modulo(local_micros, kMicrosPerDay) / kMicrosPerSecond;
  const std::int64_t hour = second / 3600;
  const bool is_before_christ = date.year < 1 && std::ranges::count(parts_, 'G', &Part::letter) > 0;
  for (const auto& [letter, count, literal, reserved] : parts_) {
    switch (letter) {
      case 0: out += literal; break;
      case '[':
      case ']': break;
      case 'G':
        out += count < 4 ? (is_before_christ ? "BC" : "AD")
                         : (is_before_christ ? "Before Christ" : "Anno Domini");
        break;
      case 'y':
        append_pattern_year(out, is_before_christ ? 1 - date.year : date.year, count);
        break;
      case 'Q':
      case 'q': append_quarter(out, (date.month + 2) / 3, count); break;
      case 'M':
      case 'L':
        count > 2 ? void(out += name_in(kMonthNames[date.month - 1], count))
                  : append_padded(out, date.month, count);
        break;
      case 'D': append_padded(out, days - CivilDate{date.year}.days() + 1, count); break;
      case 'd': append_padded(out, date.day, count); break;
      case 'E': out += name_in(kDayNames[modulo(days + 4, 7)], count); break;
      case 'F': append_padded(out, (date.day - 1) % 7 + 1, count); break;
      case 'a': out += hour < 12 ? "AM" : "PM"; break;
      case 'H': append_padded(out, hour, count); break;
      case 'k': append_padded(out, (hour + 23) % 24 + 1, count); break;
      case 'K': append_padded(out, hour % 12, count); break;
      case 'h': append_padded(out, (hour + 11) % 12 + 1, count); break;
      case 'm': append_padded(out, second / 60 % 60, count); break;
      case 's': append_padded(out, second % 60, count); break;
      case 'S':
        append_padded(out, modulo(local_micros, kMicrosPerSecond) * 1000, 9);
        out.resize(out.size() - 9 + count);
        break;
      case 'z':
        if (zone != "UTC" && zone != "Etc/UTC")
          refuse("has a z, whose names faro lacks; use XXX or VV");
        out += "UTC";
        break;
      case 'V': out += zone; break;
      default: append_zone_offset(out, offset, letter, count);
    }
  }
  return out;
}

}  // namespace faro::sql::dialect
