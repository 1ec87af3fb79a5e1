#include "faro/serde/detail/java_real.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string_view>

namespace faro::detail {

template <class Real>
char* write_java_real(char* out, Real number) {
  const auto put = [&](std::string_view text) { return out = std::ranges::copy(text, out).out; };
  if (std::isnan(number)) return put("NaN");
  if (std::isinf(number)) return put(number > 0 ? "Infinity" : "-Infinity");
  std::array<char, kLongestReal> room{};
  const auto print = [&](auto... format) {
    return std::string_view(room.data(),
                            std::to_chars(room.begin(), room.end(), number, format...).ptr);
  };
  const Real size = std::abs(number);
  if (number == 0 || (size >= static_cast<Real>(1e-3) && size < static_cast<Real>(1e7))) {
    const std::string_view plain = print(std::chars_format::fixed);
    put(plain);
    return put(plain.find('.') == std::string_view::npos ? ".0" : "");
  }
  std::string_view text = print(std::chars_format::scientific);
  // Java prints at least two digits, and the closest two: 4.9E-324.
  if (text.find('.') == std::string_view::npos) text = print(std::chars_format::scientific, 1);
  const std::size_t e = text.find('e');
  put(text.substr(0, e));
  put(text[e + 1] == '-' ? "E-" : "E");
  return put(text.substr(text.find_first_not_of('0', e + 2)));
}

template char* write_java_real(char*, float);
template char* write_java_real(char*, double);

}  // namespace faro::detail
