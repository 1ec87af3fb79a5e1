#pragma once

#include <cstddef>

namespace faro::detail {

inline constexpr std::size_t kLongestReal = 32;

/// Writes a float or a double as Java prints it, such as 1.0 and 1.0E10, with the fewest digits
/// that read back the same. `out` has room for kLongestReal characters. Returns their end.
template <class Real>
[[gnu::visibility("default")]] char* write_java_real(char* out, Real number);

}  // namespace faro::detail
