// Hadoop's framing of snappy and lz4. Hadoop's block is its raw size, and then Hadoop's chunks
// until they have that many bytes. Each is its stored size and one codec block. Sizes are BE32.

#include <lz4.h>
#include <snappy-c.h>

#include <algorithm>
#include <utility>

#include "compression/decompression.h"

namespace faro {
namespace {

// Hadoop's chunks have at most 256 KiB, unless a setting says otherwise.
constexpr std::size_t kUsualChunk = 256 * kKiB;
constexpr std::size_t kLargestChunk = 64 * kMiB;
// An empty file has one of Hadoop's blocks, of size 0, and files may be joined. A long run of such
// is refused, since a crash leaves pages of zeros that look the same.
constexpr std::size_t kMostEmptyBlocks = 1000;

class HadoopBlocks final : public Decompression {
 public:
  HadoopBlocks(StoredFile file, bool snappy)
      : Decompression(std::move(file), snappy ? "snappy" : "lz4"), snappy_(snappy) {}

 private:
  bool advance(Buffer& out) override {
    if (rest_.empty()) {
      if (!find_block()) return false;
      read_chunk();
    }
    const std::size_t size = std::min(rest_.size(), kTextStep);
    out.append(rest_.first(size));
    rest_ = rest_.subspan(size);
    return true;
  }

  bool find_block() {
    for (std::size_t empty = 0; left_ == 0; ++empty) {
      if (peek(1).empty()) return false;
      if (empty == kMostEmptyBlocks) refuse("is damaged: it has a long run of zeros");
      left_ = take_size(INT32_MAX);
    }
    return true;
  }

  void read_chunk() {
    const std::size_t stored = take_size(kLargestChunk);
    const std::string_view chunk = as_text(take(stored));
    const std::size_t most = std::min(left_, kLargestChunk);
    const std::size_t size = snappy_ ? expand_snappy(chunk, most) : expand_lz4(chunk, most);
    if (size == 0) refuse_damage();
    rest_ = {raw_.data(), size};
    left_ -= size;
    started_ = true;
  }

  // These two return 0 if Hadoop's chunk is damaged. No byte of snappy expands to more than 22.
  std::size_t expand_snappy(std::string_view chunk, std::size_t most) {
    std::size_t size = 0;
    if (snappy_uncompressed_length(chunk.data(), chunk.size(), &size) != SNAPPY_OK ||
        size > std::min(most, 22 * chunk.size()))
      return 0;
    return snappy_uncompress(chunk.data(), chunk.size(), room(size), &size) == SNAPPY_OK ? size : 0;
  }

  // With lz4, Hadoop's chunk does not state its raw size, and a long line takes many of them.
  std::size_t expand_lz4(std::string_view chunk, std::size_t most) {
    most = std::min(most, 255 * chunk.size());
    for (std::size_t size = std::max(kUsualChunk, raw_.capacity());; size *= 2) {
      size = std::min(size, most);
      const int result = LZ4_decompress_safe(
          chunk.data(), room(size), static_cast<int>(chunk.size()), static_cast<int>(size));
      if (result >= 0 || size == most) return static_cast<std::size_t>(std::max(result, 0));
    }
  }

  char* room(std::size_t size) {
    if (size > raw_.capacity()) {
      raw_ = Buffer();
      require_memory(size);
    }
    return reinterpret_cast<char*>(raw_.room(size));
  }

  ByteView take(std::size_t size) {
    const ByteView bytes = peek(size);
    if (bytes.size() < size) refuse("is cut short");
    consume(size);
    return bytes.first(size);
  }

  std::size_t take_size(std::size_t most) {
    const std::size_t size = load_be<std::uint32_t>(take(4).data());
    if (size > most) refuse_damage();
    return size;
  }

  [[noreturn]] void refuse_damage() const {
    if (started_) refuse("is damaged");
    refuse(
        "is damaged or not in Hadoop's framing; decompress it first with what wrote it (for "
        "Spark's own streams, faro decompress), or rename it if it is plain text");
  }

  bool snappy_;
  bool started_ = false;
  std::size_t left_ = 0;  // The raw bytes of Hadoop's block that are still to come.
  Buffer raw_;
  ByteView rest_;
};

}  // namespace

std::unique_ptr<ByteSource> open_hadoop_blocks(StoredFile file, FileFormat format) {
  return std::make_unique<HadoopBlocks>(std::move(file), format == FileFormat::snappy);
}

}  // namespace faro
