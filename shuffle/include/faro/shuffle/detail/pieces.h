#pragma once

#include <cstddef>

#include "faro/base/byte_source.h"
#include "faro/base/memory.h"
#include "faro/serde/codec.h"

#pragma GCC visibility push(default)

/// Blocks and spills are pieces, each compressed as a stream of its own, so that they can be joined
/// as bytes. If a codec's streams do not concatenate, each piece has its size before it, as LE32.
namespace faro {

class PieceCompressor {
 public:
  explicit PieceCompressor(const Codec& codec);

  /// How many raw bytes a piece should have.
  std::size_t block_size() const { return block_size_; }
  /// The piece is valid until the next call.
  ByteView compress(ByteView raw);

 private:
  Compressor compressor_;
  std::size_t block_size_;
  bool sized_;
  Buffer piece_;
};

/// The raw bytes of the pieces in another source. After their end, it reads on from that source.
class PieceDecompressor final : public ByteSource {
 public:
  PieceDecompressor(const Codec& codec, ByteSource& stored, MemoryBudget& budget);

  bool read(Buffer& out) override;

 private:
  bool decompress(Buffer& out);

  Decompressor decompressor_;
  bool sized_;
  ByteSource* source_;
  Reservation memory_;
  Buffer stored_;
  ByteView rest_;
};

}  // namespace faro

#pragma GCC visibility pop
