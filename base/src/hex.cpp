#include "faro/base/detail/hex.h"

#include <unistd.h>

#include <charconv>

#include "faro/base/error.h"

namespace faro {

char* write_hex(char* out, ByteView bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const std::uint8_t byte : bytes) {
    *out++ = kDigits[byte / 16];
    *out++ = kDigits[byte % 16];
  }
  return out;
}

std::string to_hex(ByteView bytes) {
  std::string text(2 * bytes.size(), '\0');
  write_hex(text.data(), bytes);
  return text;
}

std::optional<std::string> from_hex(std::string_view text) {
  if (text.size() % 2 != 0) return std::nullopt;
  std::string bytes;
  for (const char* at = text.data(); at != text.data() + text.size(); at += 2) {
    std::uint8_t byte = 0;
    if (std::from_chars(at, at + 2, byte, 16).ptr != at + 2) return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

std::string random_hex(std::size_t digits) {
  Bytes bytes(digits / 2);
  if (getentropy(bytes.data(), bytes.size()) != 0) throw_errno("get", "random bytes");
  return to_hex(bytes);
}

}  // namespace faro
