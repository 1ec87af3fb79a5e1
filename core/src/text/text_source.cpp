#include "text/text_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "objects/object_format.h"
#include "text/compression.h"

namespace faro {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kHeadSize = 512;

/// A format that would pass for text in most encodings. Some are known only by their suffix.
struct Binary {
  std::string_view name;
  std::string_view magic;
  std::string_view suffix;
  std::string_view advice = "decompress it first, since only .gz and .bz2 are read as they are";
  std::size_t magic_offset = 0;
};

constexpr std::string_view kSparkStream = "read it with faro decompress";
constexpr std::string_view kExport = "export it as text first";
constexpr auto kBinaries = std::to_array<Binary>({
    {"gzip data", "\x1f\x8b", {}, "end its name in .gz, or decompress it first"},
    {"bzip2 data", "BZh", {}, "end its name in .bz2, or decompress it first"},
    {"Spark's lz4 data", "LZ4Block", {}, kSparkStream},
    {"Spark's snappy data", "\x82SNAPPY", {}, kSparkStream},
    {"Spark's lzf data", "ZV\0"sv, ".lzf", kSparkStream},
    {"Spark's lzf data", "ZV\x01", {}, kSparkStream},
    {"zstd data", "\x28\xb5\x2f\xfd", ".zst"},
    {"xz data", "\xfd\x37zXZ", ".xz"},
    {"lzma data", {}, ".lzma"},
    {"lz4 data", "\x04\x22\x4d\x18", ".lz4"},
    {"snappy data", "\xff\x06\0\0sNaPpY"sv, ".snappy"},
    {"lzo data", "\x89LZO", ".lzo"},
    {"deflate data", {}, ".deflate"},
    {"brotli data", {}, ".br"},
    {"compress data", "\x1f\x9d", ".z"},
    {"a zip archive or a spreadsheet", "PK\x03\x04", ".zip", "extract or export its text first"},
    {"a 7z archive", "7z\xbc\xaf", ".7z", "extract it first"},
    {"a tar archive", "ustar", ".tar", "extract it first", 257},
    {"a Parquet file", "PAR1", ".parquet", kExport},
    {"a Hadoop sequence file", "SEQ\x06", {}, kExport},
    {"a faro object file", kObjectMagic, {}, "read it with object_file"},
});

// Text may start with BZh, or be named sites.br.
bool could_be_text(std::string_view head) {
  const std::size_t cut_character = head.size() < kHeadSize ? 0 : 3;
  return head.find('\0') == std::string_view::npos &&
         utf8_prefix(head) + cut_character >= head.size();
}

void refuse_binaries(std::string_view head, const std::string& path) {
  const std::string name = to_lower(path);
  for (const bool by_magic : {true, false}) {
    for (const Binary& binary : kBinaries) {
      const std::string_view there = head.substr(std::min(binary.magic_offset, head.size()));
      const bool found = by_magic ? !binary.magic.empty() && there.starts_with(binary.magic)
                                  : !binary.suffix.empty() && name.ends_with(binary.suffix);
      if (!found || could_be_text(head)) continue;
      throw Error(ErrorCode::bad_data,
                  fmt::format("{} holds {}, not text; {}", quote_if_needed(path), binary.name,
                              binary.advice));
    }
  }
}

/// A file from the start of a split. Beyond the split's end, only one line may be wanted.
class SplitSource final : public ByteSource {
 public:
  SplitSource(std::unique_ptr<File> file, const FileSplit& split, const CancelFlag& cancel)
      : file_(std::move(file)),
        offset_(split.start),
        end_(split.start + split.length),
        cancel_(&cancel) {}

  bool read(Buffer& out) override {
    constexpr std::size_t kMost = 128 * kKiB;
    cancel_->check();
    const std::size_t wanted = std::min<std::uint64_t>(
        kMost, offset_ < end_ ? end_ - offset_ + kKiB : offset_ - end_ + kKiB);
    const std::size_t size = file_->read_at(offset_, {out.room(wanted), wanted});
    out.commit(size);
    offset_ += size;
    if (size == 0 && offset_ < end_) {
      throw Error(ErrorCode::io, fmt::format("{} has become shorter since the job was planned",
                                             quote_if_needed(file_->path())));
    }
    return size > 0;
  }

 private:
  std::unique_ptr<File> file_;
  std::uint64_t offset_;
  std::uint64_t end_;
  const CancelFlag* cancel_;
};

}  // namespace

bool is_stream(const std::string& path, const Encoding& encoding) {
  return encoding.converts() || compression_of(path) != Compression::none;
}

TextSource::TextSource(const FileSplit& split, const Encoding& encoding, const CancelFlag& cancel)
    : compressed_(compression_of(split.path) != Compression::none), cancel_(&cancel) {
  // Each split looks at the head, so that whichever fails first gives the same reason.
  std::unique_ptr<File> file = local_disk().open(split.path, OpenMode::read);
  std::array<std::uint8_t, kHeadSize> room{};
  ByteView head(room.data(), compressed_ ? 0 : file->read_at(0, room));
  raw_.rest = decompressed(std::make_unique<SplitSource>(std::move(file), split, cancel),
                           compression_of(split.path), split.path);
  if (compressed_) {
    while (raw_.head.size() < kHeadSize && raw_.rest->read(raw_.head)) {
    }
    head = raw_.head.view().first(std::min(raw_.head.size(), kHeadSize));
  }
  try {
    refuse_binaries(as_text(head), split.path);
    encoding.check_head(as_text(head), split.path);
  } catch (const Error&) {
    check_for_damage();
    throw;
  }
  if (encoding.converts()) converted_ = encoding.converted(raw_, split.path);
}

void TextSource::check_for_damage() {
  for (Buffer ignored; compressed_ && raw_.rest->read(ignored); ignored.clear()) cancel_->check();
}

bool TextSource::Raw::read(Buffer& out) {
  if (head.empty()) return rest->read(out);
  out.append(std::exchange(head, {}).view());
  return true;
}

}  // namespace faro
