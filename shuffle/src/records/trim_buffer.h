#pragma once

#include <cstddef>
#include <utility>

#include "faro/base/buffer.h"

namespace faro {

/// Gives back the room that a large record has left behind. Returns whether there was any.
inline bool trim_buffer(Buffer& buffer, std::size_t usual_size) {
  if (buffer.capacity() <= 4 * (usual_size + buffer.size())) return false;
  Buffer smaller;
  smaller.append(buffer.view());
  buffer = std::move(smaller);
  return true;
}

}  // namespace faro
