#include "faro/shuffle/detail/pieces.h"

#include <algorithm>
#include <cstdint>

namespace faro {
namespace {

constexpr std::size_t kSizePrefix = 4;

}  // namespace

PieceCompressor::PieceCompressor(const Codec& codec)
    : compressor_(codec),
      // Tiny pieces would be all headers, and huge ones all of a task's memory.
      block_size_(std::clamp(codec.block_size(), 4 * kKiB, 4 * kMiB)),
      sized_(!codec.concatenates()) {}

ByteView PieceCompressor::compress(ByteView raw) {
  piece_.resize(sized_ ? kSizePrefix : 0);
  compressor_.end(raw, piece_);
  if (sized_) store_le(piece_.data(), static_cast<std::uint32_t>(piece_.size() - kSizePrefix));
  return piece_.view();
}

PieceDecompressor::PieceDecompressor(const Codec& codec, ByteSource& stored, MemoryBudget& budget)
    : decompressor_(codec), sized_(!codec.concatenates()), source_(&stored), memory_(budget) {}

bool PieceDecompressor::read(Buffer& out) {
  while (!decompress(out)) {
    stored_.drop_front(stored_.size() - rest_.size());
    const bool more = source_->read(stored_);
    rest_ = stored_.view();
    if (!more) {
      if (!sized_ || !rest_.empty()) decompressor_.finish(rest_);
      return false;
    }
    memory_.require(stored_.capacity(), "compressed input");
  }
  return true;
}

bool PieceDecompressor::decompress(Buffer& out) {
  constexpr std::size_t kEnough = 24 * kKiB;  // One codec block of the default size.
  if (!sized_) return decompressor_.read(rest_, out, kEnough);

  const std::size_t before = out.size();
  while (out.size() == before && rest_.size() >= kSizePrefix) {
    const std::size_t size = load_le<std::uint32_t>(rest_.data());
    if (size > rest_.size() - kSizePrefix) break;
    ByteView piece = rest_.subspan(kSizePrefix, size);
    while (decompressor_.read(piece, out, kEnough)) {
    }
    decompressor_.finish(piece);
    rest_ = rest_.subspan(kSizePrefix + size);
  }
  return out.size() > before;
}

}  // namespace faro
