#pragma once

#include <array>
#include <string_view>

#include "faro/abi/type.h"

namespace faro {

/// How a type's text spells each kind.
inline constexpr std::array<std::string_view, FARO_KIND_STAND_IN> kKindWords{
    "null", "bool",  "i8",     "i16",   "i32",      "i64",    "u8",    "u16",
    "u32",  "u64",   "f32",    "f64",   "char16",   "string", "bytes", "dynamic",
    "enum", "tuple", "record", "array", "optional", "list",   "map"};

/// Any other byte of a name is written as `%` and two hex digits.
constexpr bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '.' || c == '$';
}

}  // namespace faro
