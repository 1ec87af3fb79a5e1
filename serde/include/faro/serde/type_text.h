#pragma once

#include <string>

#include "faro/abi/type.h"

namespace faro {

/// One line of ASCII that says all that a serializer's bytes depend on, such as
/// `tuple<string,i64>`. Types with the same wire form have the same text. Files keep it for ever,
/// and docs/packed.md has its grammar.
std::string type_text(const faro_type& type);

}  // namespace faro
