#include "formats/avro_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"

namespace faro::sql {
namespace {

constexpr std::size_t kLargestAvroHeader = 16 * kMiB;
constexpr std::size_t kAvroReadStep = 256 * kKiB;

}  // namespace

AvroFile::AvroFile(const ListedFile& file, MemoryBudget& memory)
    : file_(&file), window_memory_(memory), header_memory_(memory), end_(file.size()) {
  if (file.size() < kAvroMagic.size() || as_text(take(kAvroMagic.size())) != kAvroMagic)
    throw Error(ErrorCode::bad_data, "it does not start as an Avro file does");
  read_metadata();
  marker_ = as_text(take(kAvroMarkerSize));
  codec_.emplace(metadata("avro.codec").value_or("null"), memory);
}

void AvroFile::read_metadata() {
  const auto take_text = [&] {
    const std::uint64_t size = take_size(kLargestAvroHeader);
    if (position_ + size > kLargestAvroHeader) {
      throw Error(ErrorCode::unsupported,
                  "its header is larger than " + format_size(kLargestAvroHeader));
    }
    header_memory_.require(header_memory_.size() + size + 64, "the header of an Avro file");
    return std::string(as_text(take(size)));
  };
  while (std::int64_t count = take_long()) {
    if (count < 0) take_long();
    for (; count != 0; count += count < 0 ? 1 : -1) {
      std::string key = take_text();
      metadata_.insert_or_assign(std::move(key), take_text());
    }
  }
}

std::optional<std::string_view> AvroFile::metadata(const std::string& key) const {
  const auto found = metadata_.find(key);
  if (found == metadata_.end()) return std::nullopt;
  return found->second;
}

// Fewer bytes only at the end of the file.
ByteView AvroFile::peek(std::uint64_t size) {
  const std::uint64_t left = file_->size() - position_;
  size = std::min(size, left);
  if (position_ < window_start_ || position_ + size > window_start_ + window_.size()) {
    const std::uint64_t kept_from = position_ - window_start_;
    window_.drop_front(position_ < window_start_ ? window_.size()
                                                 : std::min(kept_from, window_.size()));
    window_start_ = position_;
    // The first read is small, since the driver wants only the header.
    const std::size_t wanted =
        std::min(left, std::max(size, position_ == 0 ? 16 * kKiB : kAvroReadStep));
    if (wanted > window_memory_.size()) window_memory_.require(wanted, "a block of an Avro file");
    const std::size_t more = wanted - window_.size();
    if (file_->read_at(position_ + window_.size(), {window_.room(more), more}) != more)
      throw Error(ErrorCode::bad_data, "the file has shrunk");
    window_.commit(more);
  }
  return window_.view().subspan(position_ - window_start_, size);
}

ByteView AvroFile::take(std::uint64_t size) {
  if (size > file_->size() - position_)
    throw Error(ErrorCode::bad_data, "the file is cut short or damaged");
  const ByteView bytes = peek(size);
  position_ += size;
  return bytes;
}

std::int64_t AvroFile::take_long() {
  return from_zigzag(read_varint([&] { return take(1)[0]; }));
}

std::uint64_t AvroFile::take_size(std::uint64_t most) {
  const std::int64_t size = take_long();
  if (static_cast<std::uint64_t>(size) > most) {
    throw Error(
        ErrorCode::bad_data,
        fmt::format("the file is damaged: it has the size {}, and the limit is {}", size, most));
  }
  return static_cast<std::uint64_t>(size);
}

// A marker that is damaged is not found here, but the reader of the block before it fails.
void AvroFile::restrict_to(ByteRange range) {
  end_ = std::min(range.end, file_->size());
  if (range.start <= position_) return;
  position_ = std::min(range.start, end_);
  if (position_ == end_) return;
  position_ -= kAvroMarkerSize;
  while (position_ + kAvroMarkerSize < end_) {
    const std::string_view bytes = as_text(peek(kAvroReadStep));
    const std::size_t found = bytes.find(marker_);
    if (found != std::string_view::npos) {
      position_ += found + kAvroMarkerSize;
      return;
    }
    position_ += bytes.size() - (kAvroMarkerSize - 1);
  }
  position_ = end_;
}

std::optional<AvroFile::Block> AvroFile::next() {
  if (position_ >= end_) {
    file_->check_unchanged();
    return std::nullopt;
  }
  block_start_ = position_;
  const std::uint64_t rows = take_size(kLargestAvroBlock);
  const ByteView stored = take(take_size(kLargestAvroBlock) + kAvroMarkerSize);
  if (as_text(stored.last(kAvroMarkerSize)) != marker_)
    throw Error(ErrorCode::bad_data, "the file is damaged: the block does not end with its marker");
  return Block{rows, codec_->unpack(stored.first(stored.size() - kAvroMarkerSize))};
}

}  // namespace faro::sql
