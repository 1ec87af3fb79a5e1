#pragma once

#include <cstddef>
#include <cstdint>

#include "faro/kit/serializer.h"
#include "layout.h"

namespace faro::packed {

/// Loops for the records that most shuffles carry: numbers and a few runs, with nothing nested.
/// Each takes at most kBatch records.
struct Loops {
  void (*encode)(const Layout& layout, const std::uint8_t* records, std::size_t count,
                 kit::Output out, std::size_t* ends);
  /// Stops before a record that is incomplete, malformed or has a length above 2 bytes.
  kit::Progress (*decode)(const Layout& layout, ByteView input, std::uint8_t* records,
                          std::size_t capacity);
};

/// Null for another shape, and for numbers alone, which go a column at a time.
const Loops* find_loops(const Layout& layout);

}  // namespace faro::packed
