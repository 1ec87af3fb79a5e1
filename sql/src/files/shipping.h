#pragma once

#include "faro/base/detail/byte_cursor.h"
#include "formats/format.h"

namespace faro::sql {

// What the driver tells tasks about files. Both are one program, so these bytes have no version.

inline void append_options(Buffer& out, const Options& options) {
  out.append_le(options.size());
  for (const auto& [key, value] : options) {
    append_sized(out, key);
    append_sized(out, value);
  }
}

inline Options take_options(ByteCursor& in) {
  Options options;
  for (auto left = in.le<std::size_t>(); left > 0; --left) {
    const std::string key(in.sized());
    options[key] = in.sized();
  }
  return options;
}

}  // namespace faro::sql
