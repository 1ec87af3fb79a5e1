// The stream of snappy-java, which is not the Snappy framing format.

#include <snappy.h>

#include <array>

#include "blocks.h"
#include "faro/kit/plugin.h"

namespace faro::codec {
namespace {

using namespace std::string_view_literals;

// The magic, the writer's version, and the oldest version that can read the stream.
constexpr std::string_view kHeader = "\x82SNAPPY\0\0\0\0\1\0\0\0\1"sv;
constexpr std::size_t kLengthSize = 4;
// A chunk starts with its raw size, as a varint.
constexpr std::size_t kLongestVarint = 5;
constexpr std::size_t kLargestChunk = 512 * kMiB;
// At best, three bytes stand for 64.
constexpr std::size_t kMostExpansion = 22;

constexpr Setting kBlockSize{
    .key = "spark.io.compression.snappy.blockSize",
    .kind = SettingKind::size,
    .fallback = "32k",
    .doc = "How many bytes snappy compresses at a time. Less than 1k counts as 1k.",
    .max = kLargestChunk,
    .trials = "32k,64k"};
constexpr std::array kSettings{kBlockSize};

struct Snappy {
  static constexpr kit::Info kInfo{.name = "snappy",
                                   .aliases = "org.apache.spark.io.SnappyCompressionCodec",
                                   .summary = "Snappy chunks",
                                   .settings = kSettings};
  static constexpr std::uint32_t kFlags = FARO_CODEC_CONCATENATES;
  static constexpr std::string_view kMagic = kHeader.substr(0, 8);

  static std::size_t block_size(kit::Settings settings) {
    return std::max(kKiB, static_cast<std::size_t>(settings.number(kBlockSize)));
  }

  class Compressor;
  class Decompressor;
};

class Snappy::Compressor {
 public:
  explicit Compressor(kit::Settings settings) : cutter_(block_size(settings)) {}

  void compress(ByteView input, kit::Then then, kit::Output out) {
    if (!in_stream_) out.append(as_bytes(kHeader));
    cutter_.cut(input, then, [&](ByteView raw) { write_chunk(raw, out); });
    in_stream_ = then != kit::Then::end;
  }

 private:
  static void write_chunk(ByteView raw, kit::Output out) {
    std::uint8_t* chunk = out.room(kLengthSize + snappy::MaxCompressedLength(raw.size()));
    std::size_t stored = 0;
    snappy::RawCompress(as_text(raw).data(), raw.size(),
                        reinterpret_cast<char*>(chunk + kLengthSize), &stored);
    store_be(chunk, static_cast<std::uint32_t>(stored));
    out.commit(kLengthSize + stored);
  }

  BlockCutter cutter_;
  bool in_stream_ = false;
};

class Snappy::Decompressor {
 public:
  explicit Decompressor(kit::Settings /*settings*/) {}

  void decompress(ByteView input, std::size_t& consumed, std::size_t enough, kit::Output out) {
    read_blocks(input, consumed, enough, out, [&](ByteView rest) {
      // A header cannot be mistaken for a chunk's length, because no chunk is that long.
      return in_stream_ && !may_start_with(rest, kMagic.substr(0, 1)) ? read_chunk(rest, out)
                                                                      : read_header(rest);
    });
  }

  void finish() { in_stream_ = false; }

 private:
  std::size_t read_header(ByteView input) {
    if (!may_start_with(input, kMagic)) {
      bad_data("the \"SNAPPY\" header is missing; the data is damaged or not Spark's snappy");
    }
    if (input.size() < kHeader.size()) return 0;
    const auto version = load_be<std::int32_t>(input.data() + 8);
    const auto oldest_reader = load_be<std::int32_t>(input.data() + 12);
    if (version < 1 || oldest_reader != 1) {
      bad_data("a header has the unknown versions {} and {}", version, oldest_reader);
    }
    in_stream_ = true;
    return kHeader.size();
  }

  static std::size_t read_chunk(ByteView input, kit::Output out) {
    if (input.size() < kLengthSize) return 0;
    const std::size_t stored = load_be<std::uint32_t>(input.data());
    const std::string_view chunk = as_text(input).substr(kLengthSize, stored);
    if (chunk.size() < std::min(stored, kLongestVarint)) return 0;
    const std::size_t raw = raw_size(chunk, stored);
    if (chunk.size() < stored) return 0;
    // The spare byte keeps the room of an empty chunk from being null.
    if (!snappy::RawUncompress(chunk.data(), stored, reinterpret_cast<char*>(out.room(raw + 1)))) {
      bad_data("a chunk is damaged: it does not expand to the {} bytes that it claims", raw);
    }
    out.commit(raw);
    return kLengthSize + stored;
  }

  // Checks the sizes from the chunk's first bytes, so that the host never buffers an impossible
  // chunk.
  static std::size_t raw_size(std::string_view start, std::size_t stored) {
    std::size_t raw = 0;
    if (!snappy::GetUncompressedLength(start.data(), start.size(), &raw)) {
      bad_data("a chunk is damaged: it does not start with its raw size");
    }
    if (raw > kLargestChunk) {
      bad_data("a chunk claims {} raw bytes, and the limit is {}", raw, kLargestChunk);
    }
    if (raw > stored * kMostExpansion || stored > snappy::MaxCompressedLength(raw)) {
      bad_data("a chunk claims {} raw bytes, which {} stored bytes cannot be", raw, stored);
    }
    return raw;
  }

  bool in_stream_ = false;
};

}  // namespace
}  // namespace faro::codec

FARO_PLUGIN(faro::kit::codec<faro::codec::Snappy>());
