#include "faro/sql/row.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <ostream>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::sql {
namespace {

// As a JVM prints it.
template <class Real>
std::string real_text(Real value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  const auto with_point = [](const std::string& digits) {
    return digits.find('.') == std::string::npos ? digits + ".0" : digits;
  };
  const bool plain = value == 0 || (std::abs(value) >= Real(1e-3) && std::abs(value) < Real(1e7));
  std::array<char, 40> buffer{};
  const std::string text(
      buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value,
                                   plain ? std::chars_format::fixed : std::chars_format::scientific)
                         .ptr);
  if (plain) return with_point(text);
  const std::size_t e = text.find('e');
  return fmt::format("{}E{}", with_point(text.substr(0, e)), std::stoi(text.substr(e + 1)));
}

std::string day_text(std::int64_t day) {
  // std::chrono has only 16 bits for a year, and the calendar repeats every 400.
  constexpr std::int64_t kCycle = 146097;
  const std::chrono::year_month_day date(std::chrono::sys_days(std::chrono::days(day % kCycle)));
  const std::int64_t year = static_cast<int>(date.year()) + day / kCycle * 400;
  return fmt::format("{}{:04}-{:02}-{:02}", year < 0 ? "-" : "", std::abs(year),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string moment_text(std::int64_t micros) {
  constexpr std::int64_t kDay = 86'400'000'000;
  const std::int64_t rest = (micros % kDay + kDay) % kDay;
  const std::chrono::hh_mm_ss time{std::chrono::microseconds(rest)};
  std::string text =
      fmt::format("{} {:02}:{:02}:{:02}.{:06}",
                  day_text(micros / kDay - (micros % kDay < 0 ? 1 : 0)), time.hours().count(),
                  time.minutes().count(), time.seconds().count(), time.subseconds().count());
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

template <class Items, class Text>
std::string listed(const Items& items, std::string_view separator, Text text) {
  std::vector<std::string> parts;
  parts.reserve(items.size());
  for (const auto& item : items) parts.push_back(std::invoke(text, item));
  return join(parts, separator);
}

template <class Number>
bool parse_whole(const Cell::Content& content, Number& number) {
  const auto* const text = std::get_if<std::string>(&content);
  if (text == nullptr) return false;
  const char* const end = text->data() + text->size();
  const auto result = std::from_chars(text->data(), end, number);
  return result.ec == std::errc() && result.ptr == end;
}

}  // namespace

bool Cell::operator==(const Cell& other) const { return content_ == other.content_; }

void Cell::refuse(std::string_view wanted) const {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("the value {} is not {}", quote_if_needed(text()), wanted));
}

const Cell::Content& Cell::of_kind(DataType::Kind kind) const {
  if (kind != kind_ || is_null()) refuse("a " + DataType{kind}.text());
  return content_;
}

std::int64_t Cell::integer() const {
  using enum DataType::Kind;
  if (kind_ >= int8 && kind_ <= int64) return std::get<std::int64_t>(content_);
  std::int64_t number = 0;
  if ((kind_ != decimal && kind_ != other) || !parse_whole(content_, number))
    refuse("an integer of 64 bits");
  return number;
}

double Cell::real() const {
  using enum DataType::Kind;
  if (kind_ == float32 || kind_ == float64) return std::get<double>(content_);
  if (kind_ >= int8 && kind_ <= int64) return static_cast<double>(integer());
  double number = 0;
  if ((kind_ != decimal && kind_ != other) || !parse_whole(content_, number)) refuse("a number");
  return number;
}

const std::string& Cell::bytes() const {
  if (!std::holds_alternative<std::string>(content_)) refuse("a string");
  return std::get<std::string>(content_);
}

const std::vector<Cell>& Cell::items() const {
  if (!std::holds_alternative<std::vector<Cell>>(content_)) refuse("an array, a map or a struct");
  return std::get<std::vector<Cell>>(content_);
}

std::string Cell::text() const {
  using enum DataType::Kind;
  const auto entry = [](const Cell& pair) { return listed(pair.items(), " -> ", &Cell::text); };
  const auto hex = [](char byte) { return fmt::format("{:02X}", static_cast<std::uint8_t>(byte)); };
  if (is_null()) return "NULL";
  switch (kind_) {
    case boolean: return std::get<bool>(content_) ? "true" : "false";
    case float32: return real_text(static_cast<float>(real()));
    case float64: return real_text(real());
    case decimal:
    case other:
    case string: return bytes();
    case binary: return fmt::format("[{}]", listed(bytes(), " ", hex));
    case date: return day_text(std::get<std::int64_t>(content_));
    case timestamp:
    case timestamp_ntz: return moment_text(std::get<std::int64_t>(content_));
    case array: return fmt::format("[{}]", listed(items(), ", ", &Cell::text));
    case map: return fmt::format("{{{}}}", listed(items(), ", ", entry));
    case record: return fmt::format("{{{}}}", listed(items(), ", ", &Cell::text));
    default: return std::to_string(integer());
  }
}

const Cell& Row::operator[](std::size_t column) const {
  if (column >= size())
    throw Error(ErrorCode::invalid_argument,
                fmt::format("a row of {} columns has none at position {}", size(), column));
  return cells_[column];
}

const Cell& Row::operator[](std::string_view column) const {
  const Cell* found = nullptr;
  std::size_t count = 0;
  for (std::size_t i = 0; i < size(); ++i) {
    if (!equal_ignoring_case(schema()[i].name, column)) continue;
    found = &cells_[i];
    ++count;
  }
  if (count == 1) return *found;
  throw Error(
      ErrorCode::invalid_argument,
      fmt::format("the row has {} column {}; it has {}", count == 0 ? "no" : "more than one",
                  quote(column), listed(schema(), ", ", &Field::name)));
}

std::string Row::text() const { return fmt::format("[{}]", listed(cells_, ",", &Cell::text)); }

std::ostream& operator<<(std::ostream& out, const Cell& cell) { return out << cell.text(); }
std::ostream& operator<<(std::ostream& out, const Row& row) { return out << row.text(); }

}  // namespace faro::sql
