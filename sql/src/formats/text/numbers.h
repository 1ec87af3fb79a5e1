#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "faro/base/buffer.h"
#include "faro/sql/types.h"

namespace faro::sql {

__extension__ using DecimalDigits = __int128;

/// The parts of a number such as "-12.50e3".
struct Numeral {
  char sign = 0;
  std::string_view whole;
  std::string_view fraction;
  int exponent = 0;
  bool has_exponent = false;
  bool integral = true;  ///< It has no point and no exponent.

  static std::optional<Numeral> parse(std::string_view text);

  /// Whether it looks like a postal code or a phone number, which a number would not keep.
  bool is_code() const {
    return (whole.size() > 1 && whole[0] == '0') || (sign == '+' && integral && whole.size() > 6);
  }
  bool fits_double() const;
  /// The digits of a decimal, or nothing if it has too many. Unless `exact`, it rounds half up.
  std::optional<DecimalDigits> scaled(int precision, int scale, bool exact) const;
};

using NumberText = std::array<char, 128>;

/// Respells "1.234,5" or "1,234.5", whose decimal separator is `point`, as "1234.5". The result
/// lies in `room`, and is empty if the groups are not of three digits.
std::string_view plain_number(std::string_view text, char point, NumberText& room);

/// Whether it is "NaN", "Inf" or "Infinity", in any case and with any sign.
bool is_non_finite(std::string_view text);

void append_decimal(Buffer& out, DecimalDigits digits, int scale);

/// Finds the type that holds all the numbers of a column without loss.
class NumberGuess {
 public:
  void add(const Numeral& number);
  void add_non_finite() { non_finite_ = true; }
  /// STRING if there is no such type. INT is possible only if `narrow`.
  DataType type(bool narrow) const;

 private:
  bool integral_ = true;
  bool fits_int32_ = true;
  bool fits_int64_ = true;
  bool fits_double_ = true;
  bool non_finite_ = false;
  bool code_ = false;
  std::int64_t whole_digits_ = 0;
  std::int64_t scale_ = 0;
};

}  // namespace faro::sql
