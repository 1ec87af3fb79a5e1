#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "faro/base/disk.h"
#include "faro/core/detail/object_parts.h"
#include "faro/shuffle/detail/pieces.h"

/// The frames of an object file, as docs/files.md has them. What they carry is only bytes here.
namespace faro {

inline constexpr std::string_view kObjectMagic = "\211faroobj";

class ObjectWriter {
 public:
  ObjectWriter(std::unique_ptr<File> file, const ObjectHeader& header);

  /// Takes whole frames off the front of `stored`.
  void write(Buffer& stored);
  /// Returns the size of the file.
  std::uint64_t close(ByteView rest, std::uint64_t records);

 private:
  void write_frame(ByteView payload);

  std::unique_ptr<File> file_;
  Buffer frame_;
  std::uint32_t checksum_ = 0;
  std::uint64_t size_ = 0;
};

/// Gives the stored bytes, each frame after its checksum was verified. Errors name the file.
class ObjectReader final : public ByteSource {
 public:
  explicit ObjectReader(const std::string& path);

  const ObjectHeader& header() const { return header_; }
  bool read(Buffer& out) override;
  /// The number of records, once `read` has returned false.
  std::uint64_t records() const { return records_; }
  std::uint64_t bytes_read() const { return offset_; }

 private:
  void read_bytes(MutableByteView into);
  std::size_t read_frame(Buffer& out);
  void parse_header(ByteView bytes);
  [[noreturn]] void refuse(std::string_view fault) const;

  std::unique_ptr<File> file_;
  std::uint64_t offset_ = 0;
  std::uint32_t checksum_ = 0;
  ObjectHeader header_;
  bool ended_ = false;
  std::uint64_t records_ = 0;
};

}  // namespace faro
