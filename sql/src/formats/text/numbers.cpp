#include "formats/text/numbers.h"

#include <algorithm>
#include <charconv>

#include "faro/base/text.h"

namespace faro::sql {
namespace {

constexpr int kMostDecimalDigits = 38;

std::string_view take_digits(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && text[size] >= '0' && text[size] <= '9') ++size;
  const std::string_view digits = text.substr(0, size);
  text.remove_prefix(size);
  return digits;
}

char take_sign(std::string_view& text) {
  if (!text.starts_with('-') && !text.starts_with('+')) return 0;
  const char sign = text[0];
  text.remove_prefix(1);
  return sign;
}

bool take_group_mark(std::string_view& text, char point) {
  for (const std::string_view mark : {point == ',' ? "." : ",", "\u00a0", "\u202f", " "}) {
    if (!text.starts_with(mark)) continue;
    // Without decimals, digits with spaces are rather a phone number.
    if (mark == " " && text.find(point) == std::string_view::npos) break;
    text.remove_prefix(mark.size());
    return true;
  }
  return false;
}

// Both are digits without leading zeros.
bool at_most(std::string_view digits, std::string_view limit) {
  return digits.size() != limit.size() ? digits.size() < limit.size() : digits <= limit;
}

}  // namespace

std::optional<Numeral> Numeral::parse(std::string_view text) {
  Numeral number;
  number.sign = take_sign(text);
  number.whole = take_digits(text);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    number.fraction = take_digits(text);
    number.integral = false;
  }
  if (number.whole.empty() && number.fraction.empty()) return {};
  if (text.starts_with('e') || text.starts_with('E')) {
    text.remove_prefix(1);
    const char sign = take_sign(text);
    const std::string_view digits = take_digits(text);
    if (digits.empty() || digits.size() > 4) return {};
    std::from_chars(digits.data(), digits.data() + digits.size(), number.exponent);
    if (sign == '-') number.exponent = -number.exponent;
    number.has_exponent = true;
    number.integral = false;
  }
  if (!text.empty()) return {};
  return number;
}

bool Numeral::fits_double() const {
  // Whoever writes an exponent has a double, and no double needs more than 17 digits.
  if (has_exponent) return exponent + std::ssize(whole) <= 309 && exponent >= -324;
  std::string_view digits = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  if (digits.empty()) return at_most(whole, "9007199254740992");
  if (!whole.empty() && whole != "0") return whole.size() + digits.size() <= 17;
  return digits.size() - digits.find_first_not_of('0') <= 17;
}

std::optional<DecimalDigits> Numeral::scaled(int precision, int scale, bool exact) const {
  const std::int64_t written = std::ssize(whole) + std::ssize(fraction);
  const std::int64_t kept = std::ssize(whole) + exponent + scale;
  const auto digit = [&](std::int64_t place) {
    if (place < 0 || place >= written) return 0;
    const auto at = static_cast<std::size_t>(place);
    return (at < whole.size() ? whole[at] : fraction[at - whole.size()]) - '0';
  };
  DecimalDigits value = 0;
  int size = 0;
  bool only_nines = true;
  for (std::int64_t place = 0; place < kept; ++place) {
    const int next = digit(place);
    if (size == 0 && next == 0) continue;
    if (++size > precision) return {};
    value = value * 10 + next;
    only_nines = only_nines && next == 9;
  }
  for (std::int64_t place = std::max<std::int64_t>(kept, 0); exact && place < written; ++place) {
    if (digit(place) != 0) return {};
  }
  if (digit(kept) >= 5) {
    if (size == precision && only_nines) return {};
    ++value;
  }
  return sign == '-' ? -value : value;
}

std::string_view plain_number(std::string_view text, char point, NumberText& room) {
  if (text.size() > room.size()) return {};
  char* out = room.data();
  if (const char sign = take_sign(text)) *out++ = sign;
  const std::string_view first = take_digits(text);
  out = std::ranges::copy(first, out).out;
  while (!text.empty() && text[0] != point && take_group_mark(text, point)) {
    const std::string_view group = take_digits(text);
    if (first.empty() || first.size() > 3 || first[0] == '0' || group.size() != 3) return {};
    out = std::ranges::copy(group, out).out;
  }
  return {room.data(), std::ranges::replace_copy(text, out, point, '.').out};
}

bool is_non_finite(std::string_view text) {
  take_sign(text);
  return equal_ignoring_case(text, "nan") || equal_ignoring_case(text, "inf") ||
         equal_ignoring_case(text, "infinity");
}

void append_decimal(Buffer& out, DecimalDigits digits, int scale) {
  std::array<char, 48> text;
  char* const end = text.data() + text.size();
  char* start = end;
  DecimalDigits rest = digits < 0 ? -digits : digits;
  for (int place = 0; rest != 0 || place <= scale; ++place) {
    if (place == scale && scale > 0) *--start = '.';
    // Dividing 128 bits is slow, and seldom needed.
    const DecimalDigits tenth = rest >> 64 == 0 ? static_cast<std::uint64_t>(rest) / 10 : rest / 10;
    *--start = static_cast<char>('0' + (rest - tenth * 10));
    rest = tenth;
  }
  if (digits < 0) *--start = '-';
  out.append(as_bytes({start, end}));
}

void NumberGuess::add(const Numeral& number) {
  const bool negative = number.sign == '-';
  integral_ &= number.integral;
  fits_int32_ &= at_most(number.whole, negative ? "2147483648" : "2147483647");
  fits_int64_ &= at_most(number.whole, negative ? "9223372036854775808" : "9223372036854775807");
  fits_double_ &= number.fits_double();
  code_ |= number.is_code();
  const std::int64_t whole = number.whole == "0" ? 0 : std::ssize(number.whole);
  whole_digits_ = std::max(whole_digits_, whole + number.exponent);
  scale_ = std::max<std::int64_t>(scale_, std::ssize(number.fraction) - number.exponent);
}

DataType NumberGuess::type(bool narrow) const {
  using enum DataType::Kind;
  if (code_) return {string};
  if (integral_ && fits_int64_ && !non_finite_) return {narrow && fits_int32_ ? int32 : int64};
  if (fits_double_) return {float64};
  if (non_finite_ || whole_digits_ + scale_ > kMostDecimalDigits) return {string};
  return DataType::decimal(kMostDecimalDigits, static_cast<int>(scale_));
}

}  // namespace faro::sql
