// The file .NAME.crc that Hadoop writes beside NAME on a local disk: "crc", a NUL, the size of
// Hadoop's chunks, and the CRC-32 of each, all as BE32.

#include "faro/io/hadoop_checksums.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <filesystem>
#include <utility>

#include "faro/base/checksum.h"
#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/io/compressed_files.h"

namespace faro {
namespace {

std::string checksum_file(const std::filesystem::path& path) {
  return path.parent_path() / ("." + path.filename().string() + ".crc");
}

class VerifiedSource final : public ByteSource {
 public:
  VerifiedSource(std::unique_ptr<ByteSource> stored, std::unique_ptr<ByteSource> sums,
                 std::string path)
      : stored_(std::move(stored)), sums_(std::move(sums)), path_(std::move(path)) {}

  bool read(Buffer& out) override {
    constexpr std::uint32_t kMagic = 0x63726300;
    if (chunk_size_ == 0) {
      if (take_number() != kMagic) refuse();
      chunk_size_ = take_number();
      if (chunk_size_ == 0) refuse();
    }
    const std::size_t before = out.size();
    const bool more = stored_->read(out);
    for (ByteView rest = out.view().subspan(before); !rest.empty();) {
      const std::size_t size = std::min(rest.size(), chunk_size_ - filled_);
      sum_ = crc32(rest.first(size), sum_);
      rest = rest.subspan(size);
      filled_ += size;
      if (filled_ == chunk_size_) end_chunk();
    }
    if (more) return true;
    if (filled_ > 0) end_chunk();
    if (has_sums(1)) refuse();
    return false;
  }

 private:
  void end_chunk() {
    if (take_number() != std::exchange(sum_, 0)) refuse();
    offset_ += std::exchange(filled_, 0);
  }

  bool has_sums(std::size_t size) {
    while (buffer_.size() - used_ < size) {
      buffer_.drop_front(std::exchange(used_, 0));
      if (!sums_->read(buffer_)) return false;
    }
    return true;
  }

  std::uint32_t take_number() {
    if (!has_sums(4)) refuse();
    return load_be<std::uint32_t>(buffer_.data() + std::exchange(used_, used_ + 4));
  }

  [[noreturn]] void refuse() const {
    throw Error(
        ErrorCode::bad_data,
        fmt::format("{} is damaged or cut short after byte {}, by the checksums in {}; if "
                    "you changed it on purpose, remove that file",
                    quote_if_needed(path_), offset_, quote_if_needed(checksum_file(path_))));
  }

  std::unique_ptr<ByteSource> stored_;
  std::unique_ptr<ByteSource> sums_;
  std::string path_;
  Buffer buffer_;
  std::size_t used_ = 0;
  std::size_t chunk_size_ = 0;
  std::uint64_t offset_ = 0;  // These three are about Hadoop's chunk being summed.
  std::size_t filled_ = 0;
  std::uint32_t sum_ = 0;
};

class FileSource final : public ByteSource {
 public:
  FileSource(FileSystem& files, const std::string& path) : file_(files.open(path)) {}

  bool read(Buffer& out) override {
    constexpr std::size_t kPiece = 16 * kKiB;
    const std::size_t size = file_->read_at(offset_, {out.room(kPiece), kPiece});
    out.commit(size);
    offset_ += size;
    return size > 0;
  }

 private:
  std::unique_ptr<ReadableFile> file_;
  std::uint64_t offset_ = 0;
};

}  // namespace

bool has_checksum_file(FileSystem& files, const std::string& path) {
  // A longer name cannot exist, and asking for it would be an error.
  if (std::filesystem::path(path).filename().native().size() > NAME_MAX - 5) return false;
  return files.stat(checksum_file(path)).kind == FileStatus::Kind::file;
}

void verify_whole_file(FileSystem& files, const std::string& path) {
  if (!has_checksum_file(files, path)) return;
  VerifiedSource source(std::make_unique<FileSource>(files, path),
                        std::make_unique<FileSource>(files, checksum_file(path)), path);
  for (Buffer piece; source.read(piece);) piece.clear();
}

void check_empty_file(FileSystem& files, const std::string& path) {
  if (file_format_of(path) != FileFormat::plain) verify_whole_file(files, path);
}

std::unique_ptr<ByteSource> verified(std::unique_ptr<ByteSource> stored,
                                     std::unique_ptr<ByteSource> sums, const std::string& path) {
  return std::make_unique<VerifiedSource>(std::move(stored), std::move(sums), path);
}

std::unique_ptr<ByteSource> decompressed_file(std::unique_ptr<ByteSource> stored, FileSystem& files,
                                              const std::string& path, MemoryBudget& memory) {
  const FileFormat format = file_format_of(path);
  if ((format == FileFormat::snappy || format == FileFormat::lz4 || format == FileFormat::zstd) &&
      has_checksum_file(files, path))
    stored =
        verified(std::move(stored), std::make_unique<FileSource>(files, checksum_file(path)), path);
  return decompressed(std::move(stored), format, path, memory);
}

}  // namespace faro
