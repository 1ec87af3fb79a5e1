#include "objects/object_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "faro/base/checksum.h"
#include "faro/base/text.h"

namespace faro {
namespace {

constexpr std::uint32_t kVersion = 1;
constexpr std::size_t kLargestFrame = kMiB;
constexpr std::size_t kUsualFrame = 256 * kKiB;

void append_string(Buffer& out, std::string_view text) {
  out.append_le(static_cast<std::uint32_t>(text.size()));
  out.append(as_bytes(text));
}

}  // namespace

ObjectWriter::ObjectWriter(std::unique_ptr<File> file, const ObjectHeader& header)
    : file_(std::move(file)) {
  Buffer bytes;
  bytes.append(as_bytes(kObjectMagic));
  bytes.append_le(kVersion);
  file_->append(bytes.view());
  size_ = bytes.size();

  bytes.clear();
  bytes.append_le(header.save);
  bytes.append_le(header.part);
  bytes.append_le(header.parts);
  append_string(bytes, header.type);
  append_string(bytes, header.serializer);
  append_string(bytes, header.codec);
  for (const auto& [key, value] : header.settings) {
    append_string(bytes, key);
    append_string(bytes, value);
  }
  if (bytes.size() > kLargestFrame) {
    throw Error(
        ErrorCode::invalid_argument,
        "the type and settings of an object file take at most " + format_size(kLargestFrame));
  }
  write_frame(bytes.view());
}

void ObjectWriter::write(Buffer& stored) {
  std::size_t done = 0;
  for (; stored.size() - done >= kUsualFrame; done += kUsualFrame)
    write_frame(stored.view().subspan(done, kUsualFrame));
  stored.drop_front(done);
}

std::uint64_t ObjectWriter::close(ByteView rest, std::uint64_t records) {
  while (!rest.empty()) {
    const std::size_t size = std::min(rest.size(), kUsualFrame);
    write_frame(rest.first(size));
    rest = rest.subspan(size);
  }
  write_frame({});
  std::array<std::uint8_t, sizeof records> count{};
  store_le(count.data(), records);
  write_frame(count);
  file_->close();
  return size_;
}

// A checksum goes on from the one before, so that no frame can be left out or moved.
void ObjectWriter::write_frame(ByteView payload) {
  frame_.clear();
  frame_.append_le(static_cast<std::uint32_t>(payload.size()));
  frame_.append(payload);
  checksum_ = crc32c(frame_.view(), checksum_);
  frame_.append_le(checksum_);
  file_->append(frame_.view());
  size_ += frame_.size();
}

ObjectReader::ObjectReader(const std::string& path)
    : file_(local_disk().open(path, OpenMode::read)) {
  std::array<std::uint8_t, kObjectMagic.size()> magic{};
  const std::string_view start = as_text(magic).substr(0, file_->read_at(0, magic));
  if (!kObjectMagic.starts_with(start))
    refuse("is no faro object file; only save_as_object_file writes those");
  offset_ = magic.size();
  std::array<std::uint8_t, sizeof kVersion> version{};
  read_bytes(version);
  if (const auto number = load_le<std::uint32_t>(version.data()); number != kVersion) {
    refuse(fmt::format("has format version {}, not {}: it is damaged, or needs a newer faro",
                       number, kVersion));
  }
  Buffer header;
  read_frame(header);
  parse_header(header.view());
}

bool ObjectReader::read(Buffer& out) {
  if (ended_) return false;
  if (read_frame(out) > 0) return true;
  Buffer count;
  if (read_frame(count) != sizeof records_) refuse("is damaged: it has no count of its records");
  if (offset_ != file_->size()) refuse("is damaged: other bytes follow its end");
  records_ = load_le<std::uint64_t>(count.data());
  ended_ = true;
  return false;
}

void ObjectReader::read_bytes(MutableByteView into) {
  if (file_->read_at(offset_, into) < into.size()) refuse("is cut short or damaged");
  offset_ += into.size();
}

std::size_t ObjectReader::read_frame(Buffer& out) {
  const std::uint64_t start = offset_;
  std::array<std::uint8_t, 4> size_bytes{};
  read_bytes(size_bytes);
  const std::size_t size = load_le<std::uint32_t>(size_bytes.data());
  if (size > kLargestFrame) refuse(fmt::format("is damaged at byte {}", start));
  const MutableByteView frame(out.room(size + sizeof checksum_), size + sizeof checksum_);
  read_bytes(frame);
  checksum_ = crc32c(frame.first(size), crc32c(size_bytes, checksum_));
  if (checksum_ != load_le<std::uint32_t>(frame.data() + size))
    refuse(fmt::format("is damaged: bytes {} to {} fail their checksum", start, offset_));
  out.commit(size);
  return size;
}

void ObjectReader::parse_header(ByteView bytes) {
  const auto take = [&](std::size_t size) {
    if (size > bytes.size()) refuse("is damaged: its header is malformed");
    return std::exchange(bytes, bytes.subspan(size)).first(size);
  };
  const auto take_u32 = [&] { return load_le<std::uint32_t>(take(4).data()); };
  const auto take_string = [&] { return std::string(as_text(take(take_u32()))); };
  header_ = {load_le<std::uint64_t>(take(8).data()),
             take_u32(),
             take_u32(),
             take_string(),
             take_string(),
             take_string()};
  if (header_.part >= header_.parts) refuse("is damaged: its header is malformed");
  while (!bytes.empty()) {
    std::string key = take_string();
    header_.settings.emplace_back(std::move(key), take_string());
  }
}

void ObjectReader::refuse(std::string_view fault) const {
  throw Error(ErrorCode::bad_data, fmt::format("{} {}", quote_if_needed(file_->path()), fault));
}

}  // namespace faro
