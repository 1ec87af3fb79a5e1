#pragma once

#include <charconv>
#include <cmath>
#include <string_view>

namespace faro {

/// 0 if the text does not start with a number that fits.
template <class Integer>
Integer leading_number(std::string_view text) {
  Integer number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// NaN, which is in no range, unless the whole text is a finite number.
inline double decimal_or_nan(std::string_view text) {
  const char* end = text.data() + text.size();
  double value = NAN;
  return std::from_chars(text.data(), end, value).ptr == end && std::isfinite(value) ? value : NAN;
}

}  // namespace faro
