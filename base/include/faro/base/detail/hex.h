#pragma once

#include <optional>
#include <string>
#include <string_view>
#include "faro/base/bytes.h"

#pragma GCC visibility push(default)

namespace faro {

/// Writes two lower-case digits for each byte, and returns their end.
char* write_hex(char* out, ByteView bytes);
std::string to_hex(ByteView bytes);
/// Nothing unless the text is pairs of digits.
std::optional<std::string> from_hex(std::string_view text);
/// Random digits, for a name that no other process chooses.
std::string random_hex(std::size_t digits);

}  // namespace faro

#pragma GCC visibility pop
