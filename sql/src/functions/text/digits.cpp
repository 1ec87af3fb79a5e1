#include "functions/text/digits.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "faro/base/text.h"
#include "faro/serde/detail/java_real.h"

namespace faro::sql::dialect {
namespace {

template <class Real>
std::optional<Real> parse_magnitude(std::string_view text) {
  const bool is_hex = equal_ignoring_case(text.substr(0, 2), "0x");
  if (is_hex && text.find_first_of("pP") == std::string_view::npos) return {};
  if (is_hex) text.remove_prefix(2);
  if (text.find_last_of("dDfF") + 1 == text.size() && !text.empty()) text.remove_suffix(1);
  if (text.empty() || text.find_first_of("-iInN") == 0) return {};
  const auto format = is_hex ? std::chars_format::hex : std::chars_format::general;
  Real value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, format);
  if (end != text.end()) return {};
  if (error == std::errc()) return value;
  long double wide = text.find('-') == std::string_view::npos ? 2 : 0;
  std::from_chars(text.begin(), text.end(), wide, format);
  return wide > 1 ? std::numeric_limits<Real>::infinity() : 0;
}

}  // namespace

Digits::Digits(DecimalDigits unscaled, int scale) : lowest_(-scale), negative_(unscaled < 0) {
  if (negative_) unscaled = -unscaled;
  for (; unscaled >> 64 != 0; unscaled /= 10)
    digits_[size_++] = static_cast<std::int16_t>(unscaled % 10);
  for (auto rest = static_cast<std::uint64_t>(unscaled); rest != 0; rest /= 10)
    digits_[size_++] = static_cast<std::int16_t>(rest % 10);
  carry_and_trim();
}

Digits::Digits(double value) : negative_(std::signbit(value)) {
  std::array<char, 32> room{};
  char* const end =
      std::to_chars(room.begin(), room.end(), std::abs(value), std::chars_format::scientific).ptr;
  char* const mark = std::find(room.begin(), end, 'e');
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, lowest_);
  for (const char* at = mark; at-- != room.begin();) {
    if (*at != '.') digits_[size_++] = static_cast<std::int16_t>(*at - '0');
  }
  lowest_ -= size_ - 1;
  carry_and_trim();
}

// Places may hold more than 9 or less than 0, as long as the whole is not negative.
void Digits::carry_and_trim() {
  int carry = 0;
  for (int i = 0; i < size_ || carry > 0; ++i) {
    const int value = (i < size_ ? digits_[i] : 0) + carry;
    carry = value < 0 ? -1 : value / 10;
    digits_.at(i) = static_cast<std::int16_t>(value - carry * 10);
    size_ = std::max(size_, i + 1);
  }
  while (size_ > 0 && digits_[size_ - 1] == 0) --size_;
  int zeros = 0;
  while (zeros < size_ && digits_[zeros] == 0) ++zeros;
  std::shift_left(digits_.begin(), digits_.begin() + size_, zeros);
  size_ -= zeros;
  lowest_ += zeros;
}

Digits Digits::sum(const Digits& a, const Digits& b) {
  if (a.is_zero() || b.is_zero()) return a.is_zero() ? b : a;
  Digits out;
  out.lowest_ = std::min(a.lowest_, b.lowest_);
  int top = std::max(a.whole_digits(), b.whole_digits());
  out.size_ = top - out.lowest_;
  while (top > out.lowest_ && a.at(top) == b.at(top)) --top;
  const Digits& larger = a.at(top) >= b.at(top) ? a : b;
  const Digits& smaller = &larger == &a ? b : a;
  out.negative_ = larger.negative_;
  const int sign = a.negative_ == b.negative_ ? 1 : -1;
  for (int i = 0; i < out.size_; ++i) {
    out.digits_.at(i) =
        static_cast<std::int16_t>(larger.at(out.lowest_ + i) + sign * smaller.at(out.lowest_ + i));
  }
  out.carry_and_trim();
  return out;
}

Digits Digits::product(const Digits& a, const Digits& b) {
  Digits out;
  out.negative_ = a.negative_ != b.negative_;
  out.lowest_ = a.lowest_ + b.lowest_;
  out.size_ = a.size_ + b.size_;
  for (int i = 0; i < a.size_; ++i) {
    for (int j = 0; j < b.size_; ++j)
      out.digits_.at(i + j) =
          static_cast<std::int16_t>(out.digits_[i + j] + a.digits_[i] * b.digits_[j]);
  }
  out.carry_and_trim();
  return out;
}

Digits& Digits::negate() {
  negative_ = !negative_;
  return *this;
}

Digits& Digits::shift(int powers) {
  lowest_ += powers;
  return *this;
}

Digits& Digits::round(int scale, Rounding rounding) {
  // No double has a digit that far from the point.
  scale = std::clamp(scale, -1000, 1000);
  if (is_zero() || lowest_ >= -scale) return *this;
  const int first_lost = at(-scale - 1);
  const bool is_tie = first_lost == 5 && lowest_ == -scale - 1;
  bool grows = false;
  switch (rounding) {
    case Rounding::half_up: grows = first_lost >= 5; break;
    case Rounding::half_even: grows = is_tie ? at(-scale) % 2 == 1 : first_lost >= 5; break;
    case Rounding::ceiling: grows = !negative_; break;
    case Rounding::floor: grows = negative_; break;
    case Rounding::down: break;
  }
  const int kept = std::max(whole_digits() + scale, 1);
  for (int i = 0; i < kept; ++i) digits_[i] = static_cast<std::int16_t>(at(i - scale));
  size_ = kept;
  lowest_ = -scale;
  if (grows) ++digits_[0];
  carry_and_trim();
  return *this;
}

std::string& Digits::append_magnitude(std::string& out, int scale, int group) const {
  for (int power = std::max(whole_digits(), 1) - 1; power >= -scale; --power) {
    if (power == -1) out += '.';
    out += static_cast<char>('0' + at(power));
    if (group > 0 && power > 0 && power % group == 0) out += ',';
  }
  return out;
}

std::string& Digits::append(std::string& out, int scale) const {
  if (negative_ && !is_zero()) out += '-';
  return append_magnitude(out, scale, 0);
}

template <class Real>
Real Digits::to_real() const {
  if (is_zero()) return 0;
  std::array<char, 100> room{};
  char* end = room.data();
  for (int i = size_; i-- > 0;) *end++ = static_cast<char>('0' + digits_[i]);
  *end++ = 'e';
  end = std::to_chars(end, room.end(), lowest_).ptr;
  const Real value = parse_magnitude<Real>({room.data(), end}).value();
  return negative_ ? -value : value;
}

std::string_view trim_controls(std::string_view text) {
  const auto is_blank = [](unsigned char c) { return c <= ' ' || c == 0x7f; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  text = trim_controls(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

template <class Real>
std::optional<Real> parse_real(std::string_view text) {
  text = trim_controls(text);
  if (equal_ignoring_case(text, "nan") || text == "-NaN" || text == "+NaN")
    return std::numeric_limits<Real>::quiet_NaN();
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::optional<Real> value =
      equal_ignoring_case(text, "inf") || equal_ignoring_case(text, "infinity")
          ? std::numeric_limits<Real>::infinity()
          : parse_magnitude<Real>(text);
  return value && negative ? -*value : value;
}

template <class Real>
std::string java_text(Real value) {
  std::array<char, faro::detail::kLongestReal> room{};
  return {room.data(), faro::detail::write_java_real(room.data(), value)};
}

template float Digits::to_real() const;
template double Digits::to_real() const;
template std::optional<float> parse_real(std::string_view);
template std::optional<double> parse_real(std::string_view);
template std::string java_text(float);
template std::string java_text(double);

}  // namespace faro::sql::dialect
