#pragma once

#include "faro/base/buffer.h"

#pragma GCC visibility push(default)

namespace faro {

/// Bytes that come a part at a time.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Appends the next bytes, or returns false at the end.
  virtual bool read(Buffer& out) = 0;
};

}  // namespace faro

#pragma GCC visibility pop
