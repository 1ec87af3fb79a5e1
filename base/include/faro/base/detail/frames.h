#pragma once

#include <functional>
#include <string>

#include "faro/base/buffer.h"
#include "faro/base/error.h"

#pragma GCC visibility push(default)

namespace faro {

// The checksummed frames of object files, checkpoints, cached blocks and scratch files. A frame is
// the size of its payload (LE32), the payload, and the CRC-32C of both (LE32). Each checksum
// continues from the one before, and the first from a seed, so a frame that has moved is refused.

inline constexpr std::size_t kFrameHeader = 4;
inline constexpr std::size_t kFrameOverhead = 8;

/// Makes a frame of a buffer that holds kFrameHeader spare bytes and then the payload. Returns its
/// checksum.
std::uint32_t seal_frame(Buffer& frame, std::uint32_t previous);
/// Whether the bytes are exactly one frame that continues from that checksum.
bool is_intact_frame(ByteView frame, std::uint32_t previous);

/// Cuts bytes into frames, and passes each on.
class FrameWriter {
 public:
  FrameWriter(std::uint32_t seed, std::size_t payload_size, std::function<void(ByteView)> out);

  /// Bytes that do not fill a frame wait for the next call.
  void write(ByteView bytes);
  /// Makes a frame of the bytes that wait, if there are any.
  void flush();
  /// Flushes, and then makes one frame of exactly these bytes, which may be none.
  void write_frame(ByteView payload);

 private:
  void end_frame();

  std::uint32_t checksum_;
  std::size_t payload_size_;
  std::function<void(ByteView)> out_;
  Buffer frame_;
};

/// A bad_data error whose message already names the damaged file.
class DamagedFile : public Error {
 public:
  DamagedFile(std::string_view path, std::string_view fault);
};

/// Gives the payloads of frames, each after it is verified.
class FrameReader {
 public:
  /// Fills its second argument, or as much of it as there is, and returns the number of bytes.
  using ReadAt = std::function<std::size_t(std::uint64_t offset, MutableByteView into)>;

  /// `path` is for messages. A payload above `largest` counts as damage.
  FrameReader(ReadAt read, std::string path, std::uint32_t seed, std::uint64_t offset = 0,
              std::size_t largest = kMiB);

  /// Appends the next payload, and returns its size. Throws DamagedFile.
  std::size_t read_frame(Buffer& out);
  /// Whether no byte follows the frames that were read.
  bool at_end() const;
  std::uint64_t offset() const { return offset_; }
  const std::string& path() const { return path_; }

 private:
  void read_bytes(MutableByteView into);

  ReadAt read_;
  std::string path_;
  std::uint32_t checksum_;
  std::uint64_t offset_;
  std::size_t largest_;
};

}  // namespace faro

#pragma GCC visibility pop
