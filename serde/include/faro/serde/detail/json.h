#pragma once

#include <cstddef>
#include <string>

#include "faro/abi/type.h"
#include "faro/base/bytes.h"

#pragma GCC visibility push(default)

/// JSON for data that is not trusted: names repeat in it, so it can be far larger than its object.
/// Both throw `unsupported` before `out` grows much beyond `limit` bytes.
namespace faro::detail {

void append_json(std::string& out, const faro_type& type, const void* object, std::size_t limit);
/// Of a Value's bytes.
void append_json(std::string& out, ByteView tape, std::size_t limit);

}  // namespace faro::detail

#pragma GCC visibility pop
