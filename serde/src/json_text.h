#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "faro/base/bytes.h"

/// The leaves of the JSON that a Value and a described object print.
namespace faro::json {

[[noreturn]] void refuse_size(std::size_t limit);
/// Throws `unsupported` if JSON of this size is above the limit.
inline void check_size(std::size_t size, std::size_t limit) {
  if (size > limit) refuse_size(limit);
}

/// The text is UTF-8, and may have surrogates without a partner.
void put_string(std::string& out, std::string_view text, std::size_t limit = SIZE_MAX);
void put_double(std::string& out, double number);
void put_bytes(std::string& out, ByteView bytes, std::size_t limit);

}  // namespace faro::json
