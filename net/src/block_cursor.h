#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>

#include "faro/base/buffer.h"
#include "faro/net/transport.h"
#include "wire.h"

namespace faro::net {

/// A reader's place in the blocks that it has named. At most one of them is open.
class BlockCursor {
 public:
  explicit BlockCursor(Position start) : at_(start) {}

  /// Appends what the pull asks for to `payload`. It may stop early, but never before a first
  /// piece.
  Pieces read(BlockSource& source, const Pull& pull, Buffer& payload);
  /// After an error, the block that caused it.
  std::uint64_t block() const { return at_.block; }

 private:
  void add_keys(const Pull& pull);
  std::uint64_t read_piece(BlockSource& source, std::size_t room, Buffer& payload);

  Position at_;
  std::unique_ptr<OpenBlock> open_;
  std::string keys_;
  std::size_t next_key_ = 0;  // An offset into keys_.
  std::deque<std::uint16_t> key_sizes_;
};

}  // namespace faro::net
