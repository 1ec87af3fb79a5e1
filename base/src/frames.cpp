#include "faro/base/detail/frames.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "faro/base/checksum.h"
#include "faro/base/text.h"

namespace faro {

std::uint32_t seal_frame(Buffer& frame, std::uint32_t previous) {
  const std::size_t size = frame.size() - kFrameHeader;
  if (size > UINT32_MAX) throw Error(ErrorCode::unsupported, "one value takes more than 4 GiB");
  store_le(frame.data(), static_cast<std::uint32_t>(size));
  const std::uint32_t checksum = crc32c(frame.view(), previous);
  frame.append_le(checksum);
  return checksum;
}

bool is_intact_frame(ByteView frame, std::uint32_t previous) {
  return frame.size() >= kFrameOverhead && crc32c(frame.first(frame.size() - 4), previous) ==
                                               load_le<std::uint32_t>(frame.last(4).data());
}

FrameWriter::FrameWriter(std::uint32_t seed, std::size_t payload_size,
                         std::function<void(ByteView)> out)
    : checksum_(seed), payload_size_(payload_size), out_(std::move(out)) {
  frame_.room(payload_size + kFrameOverhead);
  frame_.resize(kFrameHeader);
}

void FrameWriter::write(ByteView bytes) {
  const std::size_t full = kFrameHeader + payload_size_;
  while (!bytes.empty()) {
    const std::size_t size = std::min(bytes.size(), full - frame_.size());
    frame_.append(bytes.first(size));
    bytes = bytes.subspan(size);
    if (frame_.size() == full) end_frame();
  }
}

void FrameWriter::flush() {
  if (frame_.size() > kFrameHeader) end_frame();
}

void FrameWriter::write_frame(ByteView payload) {
  flush();
  frame_.append(payload);
  end_frame();
}

void FrameWriter::end_frame() {
  checksum_ = seal_frame(frame_, checksum_);
  const ByteView whole = frame_.view();
  frame_.resize(kFrameHeader);  // Before `out_`, which may throw.
  out_(whole);
}

DamagedFile::DamagedFile(std::string_view path, std::string_view fault)
    : Error(ErrorCode::bad_data, fmt::format("{} {}", quote_if_needed(path), fault)) {}

FrameReader::FrameReader(ReadAt read, std::string path, std::uint32_t seed, std::uint64_t offset,
                         std::size_t largest)
    : read_(std::move(read)),
      path_(std::move(path)),
      checksum_(seed),
      offset_(offset),
      largest_(largest) {}

std::size_t FrameReader::read_frame(Buffer& out) {
  const std::uint64_t start = offset_;
  std::array<std::uint8_t, kFrameHeader> header{};
  read_bytes(header);
  const std::size_t size = load_le<std::uint32_t>(header.data());
  if (size > largest_) throw DamagedFile(path_, fmt::format("is damaged at byte {}", start));
  const MutableByteView rest(out.room(size + sizeof checksum_), size + sizeof checksum_);
  read_bytes(rest);
  checksum_ = crc32c(rest.first(size), crc32c(header, checksum_));
  if (checksum_ != load_le<std::uint32_t>(rest.data() + size)) {
    throw DamagedFile(
        path_, fmt::format("is damaged: bytes {} to {} fail their checksum", start, offset_));
  }
  out.commit(size);
  return size;
}

bool FrameReader::at_end() const {
  std::uint8_t byte = 0;
  return read_(offset_, {&byte, 1}) == 0;
}

void FrameReader::read_bytes(MutableByteView into) {
  if (read_(offset_, into) < into.size()) throw DamagedFile(path_, "is cut short or damaged");
  offset_ += into.size();
}

}  // namespace faro
