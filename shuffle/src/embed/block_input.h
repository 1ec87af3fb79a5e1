#pragma once

#include <cstdint>
#include <optional>

#include "faro/shuffle/block_reader.h"

namespace faro::guest {

/// The raw bytes of one partition's blocks, as a stream or as the frames of a FrameWriter.
class BlockInput {
 public:
  struct Frame {
    std::size_t size;
    bool alone;
  };

  BlockInput(ShuffleManager& manager, BlockList list, const TaskScope& scope);

  /// Moves on while the block is at its end. Returns false after the last.
  bool find_bytes();
  std::uint32_t map() const { return maps_[block_ - 1]; }
  /// What the block has left.
  std::uint64_t bytes() const { return bytes_; }
  /// What the block had at its start.
  std::uint64_t records() const { return reader_.records(); }

  void read(std::uint8_t* into, std::size_t size) {
    if (size > rest_.size()) return read_across(into, size);
    copy_bytes(into, rest_.data(), size);
    rest_ = rest_.subspan(size);
    bytes_ -= size;
  }
  /// The block's next frame, if it has one. It stays the next until `take_frame`.
  const std::optional<Frame>& frame();
  void take_frame(std::uint8_t* into);

 private:
  void read_across(std::uint8_t* into, std::size_t size);
  bool refill();

  std::vector<std::uint32_t> maps_;
  BlockReader reader_;
  Reservation memory_;
  Buffer raw_;
  ByteView rest_;
  std::size_t block_ = 0;  // How many were started.
  std::uint64_t bytes_ = 0;
  std::optional<Frame> frame_;
};

}  // namespace faro::guest
