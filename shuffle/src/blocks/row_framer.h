#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "faro/shuffle/map_writer.h"

namespace faro {

/// Passes frames to a MapWriter in batches. A frame is bytes after a varint of twice their size,
/// plus 1 if they are to come back alone.
class RowFramer {
 public:
  /// The writer outlives it.
  RowFramer(MapWriter& writer, MemoryBudget& budget);

  void add(std::uint32_t partition, ByteView bytes, std::uint32_t records, bool alone);
  void add(const Rows& rows);
  void flush();

 private:
  static constexpr std::size_t kBytes = 64 * kKiB;
  static constexpr std::size_t kFrames = 2048;

  MapWriter* writer_;
  Reservation memory_;
  std::size_t size_ = 0;
  std::size_t count_ = 0;
  std::array<std::uint8_t, kBytes> data_;
  std::array<std::size_t, kFrames> ends_;
  std::array<std::uint32_t, kFrames> partitions_;
  std::array<std::uint32_t, kFrames> records_;
};

}  // namespace faro
