#include "functions/text/interval_text.h"

#include <algorithm>
#include <charconv>

#include "faro/base/text.h"
#include "formats/text/time_text.h"
#include "functions/text/civil_time.h"
#include "functions/text/digits.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect {
namespace {

struct IntervalUnit {
  std::string_view name;
  Unit unit;
  std::int64_t size;
  char mark_before = 0;  // In such as "1 02:03:04".
};

constexpr IntervalUnit kIntervalUnits[]{{"year", Unit::year, 12},
                                        {"month", Unit::month, 1, '-'},
                                        {"day", Unit::day, kMicrosPerDay},
                                        {"hour", Unit::hour, 3600 * kMicrosPerSecond, ' '},
                                        {"minute", Unit::minute, 60 * kMicrosPerSecond, ':'},
                                        {"second", Unit::second, kMicrosPerSecond, ':'},
                                        {"week", Unit::day, 7 * kMicrosPerDay},
                                        {"millisecond", Unit::second, 1000},
                                        {"microsecond", Unit::second, 1}};

const IntervalUnit* unit_named(std::string_view word) {
  if (word.ends_with('s') || word.ends_with('S')) word.remove_suffix(1);
  const auto* found = std::ranges::find_if(kIntervalUnits, [&](const IntervalUnit& unit) {
    return equal_ignoring_case(unit.name, word);
  });
  return found != std::end(kIntervalUnits) ? found : nullptr;
}

std::span<const IntervalUnit> units_of(const DataType& type) {
  return {kIntervalUnits + static_cast<int>(type.first_unit) - 1,
          kIntervalUnits + static_cast<int>(type.last_unit)};
}

std::optional<std::int64_t> if_it_fits(DecimalDigits value, const DataType& type) {
  const int bits = type.is_year_month() ? 31 : 63;
  if (value >> bits != 0 && value >> bits != -1) return {};
  return static_cast<std::int64_t>(value);
}

bool take_minus(TimeText& in) { return !in.take('+') && in.take('-'); }

// Digits, which for seconds may have a fraction.
std::optional<DecimalDigits> take_amount(TimeText& in, const IntervalUnit& unit) {
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(in.rest.begin(), in.rest.end(), count);
  if (error != std::errc()) return {};
  in.rest = {end, in.rest.end()};
  in.nanos = 0;
  if (unit.name == "second" && in.take('.') && !in.take_fraction(9)) return {};
  return DecimalDigits{count} * unit.size + in.nanos / 1000;
}

std::optional<DecimalDigits> parse_fields(std::string_view text, const DataType& type) {
  TimeText in{text};
  const bool negative = take_minus(in);
  DecimalDigits total = 0;
  const IntervalUnit* larger = nullptr;
  for (const IntervalUnit& unit : units_of(type)) {
    if (larger != nullptr && !in.take(unit.mark_before)) return {};
    const std::optional<DecimalDigits> amount = take_amount(in, unit);
    if (!amount || (larger != nullptr && *amount >= larger->size)) return {};
    total += *amount;
    larger = &unit;
  }
  if (!in.rest.empty()) return {};
  return negative ? -total : total;
}

// Pairs of an amount and a unit.
std::optional<Interval> parse_amounts(std::span<const std::string> words) {
  if (words.empty() || words.size() % 2 != 0) return {};
  DecimalDigits total = 0;
  Unit first = Unit::second;
  Unit last = Unit::year;
  for (std::size_t i = 0; i < words.size(); i += 2) {
    const IntervalUnit* unit = unit_named(words[i + 1]);
    if (unit == nullptr) return {};
    TimeText in{trim(words[i])};
    // There may be a sign before the quotes, and one inside.
    const bool outer_minus = take_minus(in);
    const bool negative = take_minus(in) != outer_minus;
    const std::optional<DecimalDigits> amount = take_amount(in, *unit);
    if (!amount || !in.rest.empty()) return {};
    total += negative ? -*amount : *amount;
    first = std::min(first, unit->unit);
    last = std::max(last, unit->unit);
  }
  if (first < Unit::day && last >= Unit::day)
    refuse("an interval cannot mix years or months with days or less; add two intervals");
  DataType type = DataType::interval(first, last);
  const std::optional<std::int64_t> value = if_it_fits(total, type);
  return value ? std::optional(Interval{*value, std::move(type)}) : std::nullopt;
}

std::optional<Interval> parse_unit_to_unit(std::span<const std::string> parts) {
  const IntervalUnit* first = unit_named(parts[1]);
  const IntervalUnit* last = unit_named(parts[3]);
  if (first == nullptr || last == nullptr || first >= last || last > &kIntervalUnits[5]) return {};
  DataType type = DataType::interval(first->unit, last->unit);
  std::string_view text = trim(parts[0]);
  // A sign before the quotes, and one inside.
  if (text.starts_with("--")) text.remove_prefix(2);
  const std::optional<std::int64_t> value = parse_interval(text, type);
  return value ? std::optional(Interval{*value, std::move(type)}) : std::nullopt;
}

}  // namespace

std::int64_t size_of(Unit unit) { return kIntervalUnits[static_cast<int>(unit) - 1].size; }

Interval parse_interval_literal(std::span<const std::string> parts) {
  std::optional<Interval> interval;
  if (parts.size() == 4 && equal_ignoring_case(parts[2], "to")) {
    interval = parse_unit_to_unit(parts);
  } else if (parts.size() == 1) {
    const std::vector<std::string> words = split_list(parts[0], ' ');
    const bool has_keyword = !words.empty() && equal_ignoring_case(words[0], "interval");
    interval = parse_amounts(std::span(words).subspan(has_keyword ? 1 : 0));
  } else {
    interval = parse_amounts(parts);
  }
  if (!interval)
    refuse("[INVALID_INTERVAL_FORMAT] the interval " + quote(join(parts, " ")) +
           " is malformed or too large; write it like 1 DAY 2 HOURS or '1-6' YEAR TO MONTH");
  return *interval;
}

std::optional<std::int64_t> parse_interval(std::string_view text, const DataType& type) {
  TimeText in{trim_controls(text)};
  bool negative = false;
  if (in.take_word("interval ")) {
    in.rest = trim(in.rest);
    negative = take_minus(in);
    const std::size_t end = in.rest.rfind("' ");
    if (!in.take('\'') || end == 0 || end == std::string_view::npos) return {};
    const std::string units = join(split_list(in.rest.substr(end), ' '), " ");
    if (!equal_ignoring_case("interval " + units, type.text())) return {};
    in.rest = in.rest.substr(0, end - 1);
  }
  const std::optional<DecimalDigits> total = parse_fields(in.rest, type);
  return total ? if_it_fits(negative ? -*total : *total, type) : std::nullopt;
}

std::string& append_interval(std::string& out, std::int64_t value, const DataType& type) {
  out += value < 0 ? "INTERVAL '-" : "INTERVAL '";
  std::uint64_t rest = value < 0 ? 0 - static_cast<std::uint64_t>(value) : value;
  for (const IntervalUnit& unit : units_of(type)) {
    if (unit.unit != type.first_unit) out += unit.mark_before;
    append_padded(out, rest / unit.size, unit.unit > Unit::day ? 2 : 1);
    rest %= unit.size;
  }
  if (type.last_unit == Unit::second) append_fraction(out, rest);
  return (out += '\'') += type.text().substr(std::string_view("INTERVAL").size());
}

std::string& append_calendar_interval(std::string& out, int months, int days, std::int64_t micros) {
  const std::size_t start = out.size();
  const auto add = [&](std::int64_t count, std::string_view unit) {
    if (count != 0) (out += std::to_string(count)) += unit;
  };
  add(months / 12, " years ");
  add(months % 12, " months ");
  add(days, " days ");
  add(micros / size_of(Unit::hour), " hours ");
  add(micros / size_of(Unit::minute) % 60, " minutes ");
  const Digits seconds(micros % size_of(Unit::minute), 6);
  if (!seconds.is_zero() || out.size() == start)
    seconds.append(out, std::max(seconds.fraction_digits(), 0)) += " seconds ";
  out.pop_back();
  return out;
}

}  // namespace faro::sql::dialect
