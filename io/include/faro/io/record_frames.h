#pragma once

#include <optional>

#include "faro/base/detail/frames.h"
#include "faro/shuffle/detail/record_spill.h"

#pragma GCC visibility push(default)

namespace faro {

// The records of an object file, a checkpoint or a serialized cached block. They are a codec's
// stream around a serializer's, cut into frames. An empty frame follows, and then one with their
// number (LE64).

/// Pairs are laid out as in shuffles, so that a serializer needs to know no other class for them.
inline Layout stored_layout(const faro_type& type) {
  const bool pair = type.kind == FARO_KIND_TUPLE && type.field_count == 2;
  return pair ? Layout::key_value : Layout::objects;
}

class RecordFrameWriter final : public Sink {
 public:
  RecordFrameWriter(const SpillFormat& format, FrameWriter frames);

  void push(const Batch& batch) override;
  /// The last call. Returns the number of records.
  std::uint64_t finish();

 private:
  Encoder encoder_;
  Compressor compressor_;
  FrameWriter frames_;
  SliceSizer slices_;
  Buffer raw_;
  Buffer stored_;
  std::uint64_t records_ = 0;
};

/// Writes the records that `produce` pushes within the task's memory, and returns their number.
std::uint64_t save_records(const SpillFormat& format, FrameWriter frames, const TaskScope& scope,
                           const std::function<void(Sink&)>& produce);

/// Gives the codec's stream, each frame after it is verified. It throws DamagedFile.
class RecordFrames final : public ByteSource {
 public:
  explicit RecordFrames(FrameReader frames) : frames_(std::move(frames)) {}

  bool read(Buffer& out) override;
  /// Reads all that is left, and returns the number of records.
  std::uint64_t verify(const CancelFlag& cancel = {});
  /// Pushes the records. Every error of its own names the file.
  void read_records(const SpillFormat& format, const TaskScope& scope, Sink& out);
  std::uint64_t bytes_read() const { return frames_.offset(); }

 private:
  FrameReader frames_;
  std::optional<std::uint64_t> records_;  // Known at the end.
};

}  // namespace faro

#pragma GCC visibility pop
