#include "faro/shuffle/java_hash.h"

#include <cmath>

namespace faro::detail {

std::uint32_t hash_utf16(std::string_view text) {
  const ByteView bytes = as_bytes(text);
  std::uint32_t hash = 0;
  for (std::size_t i = 0; i < bytes.size();) {
    auto size = static_cast<std::size_t>(std::countl_one(bytes[i]));
    if (size < 2 || size > 4 || size > bytes.size() - i) size = 1;
    for (std::size_t k = 1; k < size; ++k) {
      if (std::countl_one(bytes[i + k]) != 1) size = 1;
    }
    std::uint32_t code = size == 1 ? bytes[i] : bytes[i] & (0x7fU >> size);
    for (std::size_t k = 1; k < size; ++k) code = code << 6 | (bytes[i + k] & 0x3fU);
    i += size;
    if (code >= 0x10000) {
      hash = hash * 31 + 0xd800 + ((code - 0x10000) >> 10);
      code = 0xdc00 + (code & 0x3ff);
    }
    hash = hash * 31 + code;
  }
  return hash;
}

std::uint32_t scala_hash(double number) {
  constexpr double kLongLimit = 0x1p63;
  if (std::trunc(number) == number && std::abs(number) <= kLongLimit) {
    // A JVM's conversion saturates, so 2^63 passes for the largest long.
    return hash_field(number == kLongLimit ? INT64_MAX : static_cast<std::int64_t>(number));
  }
  const auto narrow = static_cast<float>(number);
  return static_cast<double>(narrow) == number ? hash_number(narrow) : hash_number(number);
}

std::uint32_t scala_hash(float number) {
  // Here 2^31 passes for the largest int as well.
  return number == 0x1p31F ? std::uint32_t{INT32_MAX} : scala_hash(static_cast<double>(number));
}

}  // namespace faro::detail
