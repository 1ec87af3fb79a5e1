// The chunks of compress-lzf.

#include <lzf.h>

#include <cstring>

#include "blocks.h"
#include "faro/kit/plugin.h"

namespace faro::codec {
namespace {

constexpr std::size_t kLargestChunk = 0xffff;
constexpr std::size_t kLeastToCompress = 16;
// A header is the magic, the type and the stored size, and for a compressed chunk the raw size.
constexpr std::uint8_t kStored = 0;
constexpr std::uint8_t kCompressed = 1;
constexpr std::size_t kStoredHeaderSize = 5;
constexpr std::size_t kCompressedHeaderSize = 7;

struct Lzf {
  static constexpr kit::Info kInfo{
      .name = "lzf", .aliases = "org.apache.spark.io.LZFCompressionCodec", .summary = "LZF chunks"};
  static constexpr std::uint32_t kFlags = FARO_CODEC_CONCATENATES;
  static constexpr std::string_view kMagic = "ZV";

  static std::size_t block_size(kit::Settings /*settings*/) { return kLargestChunk; }

  class Compressor;
  class Decompressor;
};

class Lzf::Compressor {
 public:
  explicit Compressor(kit::Settings /*settings*/) {}

  void compress(ByteView input, kit::Then then, kit::Output out) {
    cutter_.cut(input, then, [&](ByteView raw) { write_chunk(raw, out); });
  }

 private:
  static void write_chunk(ByteView raw, kit::Output out) {
    const auto size = static_cast<std::uint16_t>(raw.size());
    std::uint8_t* chunk = out.room(kStoredHeaderSize + size);
    std::memcpy(chunk, kMagic.data(), kMagic.size());
    // It gives 0 unless the result makes up for the longer header.
    const unsigned stored =
        size < kLeastToCompress
            ? 0
            : lzf_compress(raw.data(), size, chunk + kCompressedHeaderSize, size - 3U);
    if (stored > 0) {
      chunk[2] = kCompressed;
      store_be(chunk + 3, static_cast<std::uint16_t>(stored));
      store_be(chunk + 5, size);
      out.commit(kCompressedHeaderSize + stored);
    } else {
      chunk[2] = kStored;
      store_be(chunk + 3, size);
      copy_bytes(chunk + kStoredHeaderSize, raw.data(), size);
      out.commit(kStoredHeaderSize + size);
    }
  }

  BlockCutter cutter_{kLargestChunk};
};

class Lzf::Decompressor {
 public:
  explicit Decompressor(kit::Settings /*settings*/) {}

  static void decompress(ByteView input, std::size_t& consumed, std::size_t enough,
                         kit::Output out) {
    read_blocks(input, consumed, enough, out, [&](ByteView rest) { return read_chunk(rest, out); });
  }

  void finish() {}

 private:
  static std::size_t read_chunk(ByteView input, kit::Output out) {
    if (!may_start_with(input, kMagic)) {
      bad_data("a chunk does not start with \"ZV\"; the data is damaged or not lzf");
    }
    if (input.size() < kStoredHeaderSize) return 0;
    const std::uint8_t type = input[2];
    if (type > kCompressed) bad_data("a chunk has the unknown type {}", type);
    const std::size_t header = type == kStored ? kStoredHeaderSize : kCompressedHeaderSize;
    const auto stored = load_be<std::uint16_t>(input.data() + 3);
    if (input.size() < header + stored) return 0;
    if (type == kStored) {
      out.append(input.subspan(header, stored));
    } else {
      expand(input.subspan(header, stored), load_be<std::uint16_t>(input.data() + 5), out);
    }
    return header + stored;
  }

  static void expand(ByteView stored, unsigned raw, kit::Output out) {
    // liblzf reads a byte even of empty input, and reports a fault as a size of 0.
    if (stored.empty() || raw == 0 ||
        lzf_decompress(stored.data(), static_cast<unsigned>(stored.size()), out.room(raw), raw) !=
            raw) {
      bad_data("a chunk is damaged: it does not expand to the {} bytes that it claims", raw);
    }
    out.commit(raw);
  }
};

}  // namespace
}  // namespace faro::codec

FARO_PLUGIN(faro::kit::codec<faro::codec::Lzf>());
