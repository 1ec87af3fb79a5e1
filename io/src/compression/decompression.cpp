#include "compression/decompression.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "faro/base/text.h"

namespace faro {

Decompression::Decompression(StoredFile file, std::string_view format)
    : file_(std::move(file)),
      format_(format),
      purpose_("decompressing " + quote_if_needed(file_.path)),
      stored_memory_(*file_.memory),
      working_memory_(*file_.memory) {}

bool Decompression::read(Buffer& out) {
  if (failure_) throw Error(*failure_);
  try {
    return advance(out);
  } catch (const Error& error) {
    failure_ = error;
    throw;
  }
}

ByteView Decompression::peek(std::size_t wanted) {
  constexpr std::size_t kKeptBehind = 8;
  if (!source_ended_ && stored_.size() - used_ < wanted) {
    const std::size_t kept = std::min(used_, kKeptBehind);
    stored_.drop_front(std::exchange(used_, kept) - kept);
  }
  while (!source_ended_ && stored_.size() - used_ < wanted) {
    if (stored_.size() + kTextStep > stored_memory_.size())
      stored_memory_.require(stored_.size() + kTextStep, purpose_.c_str());
    source_ended_ = !file_.source->read(stored_);
  }
  return stored_.view().subspan(used_);
}

void Decompression::refuse(std::string_view fault) const {
  throw Error(ErrorCode::bad_data,
              fmt::format("the {} file {} {}", format_, quote_if_needed(file_.path), fault));
}

FileFormat file_format_of(std::string_view path) {
  constexpr auto kSuffixes =
      std::to_array<std::pair<std::string_view, FileFormat>>({{".gz", FileFormat::gzip},
                                                              {".gzip", FileFormat::gzip},
                                                              {".bz2", FileFormat::bzip2},
                                                              {".deflate", FileFormat::deflate},
                                                              {".zst", FileFormat::zstd},
                                                              {".zstd", FileFormat::zstd},
                                                              {".snappy", FileFormat::snappy},
                                                              {".lz4", FileFormat::lz4}});
  const std::string name = to_lower(path);
  for (const auto& [suffix, format] : kSuffixes) {
    if (name.ends_with(suffix)) return format;
  }
  return FileFormat::plain;
}

std::unique_ptr<ByteSource> decompressed(std::unique_ptr<ByteSource> stored, FileFormat format,
                                         const std::string& path, MemoryBudget& memory) {
  if (format == FileFormat::plain) return stored;
  StoredFile file{std::move(stored), path, &memory};
  if (format == FileFormat::snappy || format == FileFormat::lz4)
    return open_hadoop_blocks(std::move(file), format);
  return open_streams(std::move(file), format);
}

}  // namespace faro
