// The framings of the codecs, and of compressed text files. An input is a byte each for the
// codec and the size of the pieces, and then a stream.

#include <lz4.h>
#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <array>

#include "faro/io/compressed_files.h"
#include "faro/io/text_output.h"
#include "faro/serde/codec.h"
#include "io/src/compression/compression.h"
#include "target.h"

namespace faro::fuzz {
namespace {
namespace codecs_target {

constexpr std::array kNames{"lz4", "snappy", "lzf", "zstd"};
constexpr std::array kTextFormats{FileFormat::gzip, FileFormat::bzip2,  FileFormat::deflate,
                                  FileFormat::zstd, FileFormat::snappy, FileFormat::lz4};
// A few bytes of zstd may rightly stand for gigabytes.
constexpr std::size_t kEnoughRaw = 256 * kKiB;

const Codec& codec(std::size_t index) {
  static const std::vector<Codec> all = [] {
    std::vector<Codec> codecs;
    codecs.reserve(kNames.size());
    for (const char* name : kNames)
      codecs.emplace_back(plugins(), Conf().set("spark.faro.lz4.fixedWidthRows", "true"), name);
    return codecs;
  }();
  return all[index];
}

void repair_lz4_checksums(MutableByteView rest) {
  constexpr std::size_t kHeader = 21;
  while (rest.size() > kHeader) {
    const std::size_t stored = load_le<std::uint32_t>(&rest[9]);
    const std::size_t size = load_le<std::uint32_t>(&rest[13]);
    if (stored > rest.size() - kHeader || size > kEnoughRaw) return;
    std::string raw(as_text(rest.subspan(kHeader, stored)));
    if ((rest[8] & 0x20) != 0) {
      raw.resize(size);
      LZ4_decompress_safe(as_text(rest).data() + kHeader, raw.data(), static_cast<int>(stored),
                          static_cast<int>(size));
    }
    if (size > 0) store_le(&rest[17], XXH32(raw.data(), raw.size(), 0x9747b28c) & 0x0fffffff);
    rest = rest.subspan(kHeader + stored);
  }
}

struct Reading {
  Buffer raw;
  bool refused = false;

  bool whole() const { return !refused && raw.size() < kEnoughRaw; }
};

Reading read(const Codec& format, ByteView stream, std::size_t step) {
  Reading reading;
  Decompressor decompressor(format);
  reading.refused = refuses([&] {
    const Bytes left = feed(stream, step, [&](ByteView& rest) {
      while (reading.raw.size() < kEnoughRaw &&
             decompressor.read(rest, reading.raw, std::min(step, kEnoughRaw))) {
      }
    });
    if (reading.whole()) decompressor.finish(left);
  });
  return reading;
}

void check_codec(const Codec& format, Bytes stream, std::uint8_t pieces) {
  if (format.name() == "lz4" && pieces % 8 != 7) repair_lz4_checksums(stream);
  const Reading whole = read(format, stream, SIZE_MAX);
  const Reading cut = read(format, stream, 1 + pieces + stream.size() / 16);
  if (format.name() != "zstd") {
    require(whole.whole() == cut.whole(), "a stream is as sound in pieces as it is whole");
  } else if (cut.whole()) {
    // libzstd has one decoder for whole frames and one for pieces, and they differ in what they
    // tolerate, such as a compressed block of no bytes.
    const auto stated = ZSTD_getFrameContentSize(stream.data(), stream.size());
    require(stated >= ZSTD_CONTENTSIZE_ERROR || cut.raw.size() >= stated,
            "a frame has the bytes that it states");
  }
  if (!whole.whole() || !cut.whole()) return;
  const std::string_view raw = as_text(whole.raw.view());
  require(raw == as_text(cut.raw.view()), "a stream has the same bytes in pieces");
  require(raw == as_text(format.decompress(format.compress(as_bytes(raw)))),
          "bytes come back as they were compressed");
}

class Parts final : public ByteSource {
 public:
  Parts(ByteView bytes, std::size_t step) : bytes_(bytes), step_(step) {}

  bool read(Buffer& out) override {
    const std::size_t size = std::min(step_, bytes_.size());
    out.append(std::exchange(bytes_, bytes_.subspan(size)).first(size));
    return size > 0;
  }

 private:
  ByteView bytes_;
  std::size_t step_;
};

// The parts are the file, and perhaps Hadoop's checksums of it.
Reading read_text_file(FileFormat format, const Inputs& parts, std::size_t step) {
  FixedBudget memory(SIZE_MAX, SIZE_MAX);
  std::unique_ptr<ByteSource> source = std::make_unique<Parts>(parts[0], step);
  if (parts.size() > 1)
    source = verified(std::move(source), std::make_unique<Parts>(parts[1], step), "file");
  source = decompressed(std::move(source), format, "file", memory);
  Reading reading;
  reading.refused = refuses([&] {
    for (std::size_t size = 0; size < kEnoughRaw && source->read(reading.raw);
         size = reading.raw.size())
      require(reading.raw.size() - size <= kTextStep, "a read gives at most one step");
  });
  if (reading.refused) require(refuses([&] { source->read(reading.raw); }), "a refusal stays");
  return reading;
}

void check_text_file(FileFormat format, const Inputs& parts, std::uint8_t pieces) {
  const Reading whole = read_text_file(format, parts, kTextStep);
  const Reading cut = read_text_file(format, parts, 1 + pieces);
  require(whole.whole() == cut.whole(), "a file is as sound in pieces as it is whole");
  require(!whole.whole() || as_text(whole.raw.view()) == as_text(cut.raw.view()),
          "a file has the same bytes in pieces");
}

void run(ByteView input) {
  const std::size_t index = take_byte(input) % (kNames.size() + kTextFormats.size());
  const std::uint8_t pieces = take_byte(input);
  if (index < kNames.size()) {
    check_codec(codec(index), to_bytes(input), pieces);
  } else {
    check_text_file(kTextFormats[index - kNames.size()], split_parts(input), pieces);
  }
}

Inputs seeds() {
  Inputs inputs;
  Buffer rows;
  for (std::uint64_t row = 0; row < 400; ++row) rows.append_le(row % 7);
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    for (const std::string& path : files_below("tests/vectors/codec", std::string(".") + kNames[i]))
      inputs.push_back(make_input({i, 0}, {file_bytes(path)}));
    Buffer stream;
    Compressor compressor(codec(i));
    compressor.flush(as_bytes("a few bytes"), stream);
    compressor.end(rows.view(), stream);
    compressor.end(rows.view().first(100), stream);
    inputs.push_back(make_input({i, 0}, {to_bytes(stream.view())}));
  }
  const auto add_text = [&](FileFormat format, const Inputs& parts) {
    const auto index = std::ranges::find(kTextFormats, format) - kTextFormats.begin();
    inputs.push_back(make_input({kNames.size() + static_cast<std::size_t>(index), 0}, parts));
  };
  for (const Compression compression : {Compression::gzip, Compression::bzip2}) {
    Buffer file;
    for (const char* member : {"one\ntwo\n", "three\n"})
      make_compressor(compression)->compress(as_bytes(member), true, file);
    file.append_le(0);
    add_text(file_format_of(suffix_of(compression)), {to_bytes(file.view())});
  }
  for (const char* suffix : {".deflate", ".snappy", ".lz4"}) {
    for (const std::string& path : files_below("tests/vectors/hadoop", suffix))
      add_text(file_format_of(path), {file_bytes(path)});
  }
  for (const std::string& sums : files_below("tests/vectors/hadoop", ".crc")) {
    const std::string path = sums.substr(0, sums.rfind('.'));
    add_text(file_format_of(path), {file_bytes(path), file_bytes(sums)});
  }
  for (const std::string& path : files_below("tests/vectors/codec", ".zstd"))
    add_text(FileFormat::zstd, {file_bytes(path)});
  return inputs;
}

}  // namespace codecs_target
}  // namespace

const Target kCodecs{"codecs", codecs_target::run, codecs_target::seeds};

}  // namespace faro::fuzz
