#pragma once

#include <string>
#include <string_view>

#include "faro/base/bytes.h"

/// The leaves of the JSON that a Value and a described object print.
namespace faro::json {

/// The text is UTF-8, and may have surrogates without a partner.
void put_string(std::string& out, std::string_view text);
void put_double(std::string& out, double number);
void put_bytes(std::string& out, ByteView bytes);

}  // namespace faro::json
