#pragma once

#include <cstdint>
#include <functional>

#include "faro/net/transport.h"
#include "faro/shuffle/detail/record_spill.h"

/// The bytes of a cached or checkpointed partition, the same in memory, on disk and on the wire.
/// Each frame is a size (LE64), a number of records (LE32), a CRC-32C (LE32), and that many bytes:
/// a codec's stream around a serializer's. The last frame has no records. Each checksum continues
/// from the one before, and the first from a seed, so no frame fits in another place or partition.
namespace faro {

/// Pairs are laid out as in shuffles, so that a serializer needs to know no other class for them.
inline Layout stored_layout(const faro_type& type) {
  const bool pair = type.kind == FARO_KIND_TUPLE && type.field_count == 2;
  return pair ? Layout::key_value : Layout::objects;
}

class FrameWriter final : public Sink {
 public:
  FrameWriter(const SpillFormat& format, std::uint32_t seed, std::function<void(ByteView)> out);

  void push(const Batch& batch) override;
  /// The last call.
  void finish();

 private:
  void write_frame();

  Encoder encoder_;
  Compressor compressor_;
  std::uint32_t checksum_;
  std::function<void(ByteView)> out_;
  SliceSizer slices_;
  Buffer raw_;
  Buffer frame_;
  std::uint32_t records_ = 0;
};

/// Both throw a bad_data error for bytes that are damaged or cut short.
void verify_frames(OpenBlock& bytes, std::uint32_t seed, const CancelFlag& cancel);
void read_frames(OpenBlock& bytes, std::uint32_t seed, const SpillFormat& format,
                 const TaskScope& scope, Sink& out);

/// All of a file.
std::unique_ptr<OpenBlock> open_file(Disk& disk, const std::string& path);

}  // namespace faro
