#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "formats/text/numbers.h"

namespace faro::sql::dialect {

enum class Rounding : std::uint8_t { half_up, half_even, ceiling, floor, down };

/// A decimal number, as Java's BigDecimal has it. It has room for the product of two DECIMALs.
class Digits {
 public:
  Digits(DecimalDigits unscaled, int scale);
  /// The shortest digits that give this finite double.
  explicit Digits(double value);

  static Digits sum(const Digits& a, const Digits& b);
  static Digits product(const Digits& a, const Digits& b);

  bool negative() const { return negative_; }
  bool is_zero() const { return size_ == 0; }
  /// The number of digits before the point, which is below 0 for such as 0.01.
  int whole_digits() const { return size_ == 0 ? 0 : lowest_ + size_; }
  int fraction_digits() const { return size_ == 0 ? 0 : -lowest_; }
  /// The digit that counts this power of ten.
  int at(int power) const {
    return power >= lowest_ && power < lowest_ + size_ ? digits_[power - lowest_] : 0;
  }

  Digits& negate();
  Digits& shift(int powers);
  Digits& round(int scale, Rounding rounding);

  /// Without an exponent, and with `scale` digits after the point. A zero has no sign.
  std::string& append(std::string& out, int scale) const;
  /// The same without a sign, and with commas between groups of `group` digits, unless that is 0.
  std::string& append_magnitude(std::string& out, int scale, int group) const;
  template <class Real>
  Real to_real() const;

 private:
  Digits() = default;
  void carry_and_trim();

  std::array<std::int16_t, 82> digits_{};  // The least first.
  int size_ = 0;
  int lowest_ = 0;
  bool negative_ = false;
};

/// Without the white space and control characters of ASCII at its ends, as Spark's casts read it.
std::string_view trim_controls(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);
/// As Java reads it, and "inf" and the like in any case.
template <class Real>
std::optional<Real> parse_real(std::string_view text);
template <class Real>
std::string java_text(Real value);

}  // namespace faro::sql::dialect
