#include "objects/object_format.h"

#include <fmt/core.h>

#include <array>

#include "faro/base/detail/byte_cursor.h"
#include "faro/base/text.h"

namespace faro {
namespace {

constexpr std::uint32_t kVersion = 1;
constexpr std::size_t kLargestFrame = kMiB;
constexpr std::size_t kUsualFrame = 256 * kKiB;

ObjectHeader parse_header(ByteView bytes, const std::string& path) {
  ByteCursor in(bytes, "");
  const auto text = [&] { return std::string(in.sized()); };
  try {
    ObjectHeader header{in.le<std::uint64_t>(),
                        in.le<std::uint32_t>(),
                        in.le<std::uint32_t>(),
                        text(),
                        text(),
                        text()};
    while (!in.empty()) {
      std::string key = text();
      header.settings.emplace_back(std::move(key), text());
    }
    if (header.part < header.parts) return header;
  } catch (const Error&) {
    // It is cut short, which is refused below.
  }
  throw DamagedFile(path, "is damaged: its header is malformed");
}

}  // namespace

FrameWriter start_object_file(WritableFile& file, const ObjectHeader& header) {
  const auto write = [&file](ByteView bytes) { file.append(bytes); };
  Buffer bytes;
  bytes.append(as_bytes(kObjectMagic));
  bytes.append_le(kVersion);
  write(bytes.view());

  bytes.clear();
  bytes.append_le(header.save);
  bytes.append_le(header.part);
  bytes.append_le(header.parts);
  for (const std::string* text : {&header.type, &header.serializer, &header.codec})
    append_sized(bytes, *text);
  for (const auto& [key, value] : header.settings) {
    append_sized(bytes, key);
    append_sized(bytes, value);
  }
  if (bytes.size() > kLargestFrame) {
    throw Error(
        ErrorCode::invalid_argument,
        "the type and settings of an object file take at most " + format_size(kLargestFrame));
  }
  FrameWriter frames(0, kUsualFrame, write);
  frames.write_frame(bytes.view());
  return frames;
}

ObjectFile open_object_file(FrameReader::ReadAt read, const std::string& path) {
  std::array<std::uint8_t, kObjectMagic.size() + sizeof kVersion> start{};
  const std::size_t size = read(0, start);
  if (!kObjectMagic.starts_with(as_text(start).substr(0, std::min(size, kObjectMagic.size()))))
    throw DamagedFile(path, "is no faro object file; only save_as_object_file writes those");
  if (size < start.size()) throw DamagedFile(path, "is cut short or damaged");
  if (const auto number = load_le<std::uint32_t>(&start[kObjectMagic.size()]); number != kVersion) {
    throw DamagedFile(
        path, fmt::format("has format version {}, not {}: it is damaged, or needs a newer faro",
                          number, kVersion));
  }
  FrameReader frames(std::move(read), path, 0, start.size(), kLargestFrame);
  Buffer header;
  frames.read_frame(header);
  return {parse_header(header.view(), path), RecordFrames(std::move(frames))};
}

ObjectFile open_object_file(FileSystem& files, const std::string& path) {
  const std::shared_ptr<ReadableFile> file = files.open(path);
  return open_object_file(
      [file](std::uint64_t offset, MutableByteView into) { return file->read_at(offset, into); },
      path);
}

}  // namespace faro
