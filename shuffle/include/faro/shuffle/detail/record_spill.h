#pragma once

#include <cstdint>

#include "faro/serde/codec.h"
#include "faro/serde/serializer.h"
#include "faro/shuffle/batch.h"
#include "faro/shuffle/detail/record_stream.h"
#include "faro/shuffle/detail/spill.h"

#pragma GCC visibility push(default)

namespace faro {

/// How records of one type go to scratch files.
struct SpillFormat {
  Plan plan;
  Codec codec;
};

struct RecordSpill {
  Spill file;
  std::uint64_t records;
  std::size_t longest_slice;  ///< No record has more serialized bytes.
};

/// Encodes batches a slice at a time, so that large records are never all in memory twice.
class SliceSizer {
 public:
  std::size_t next(std::size_t left) const { return left < size_ ? left : size_; }
  void observe(std::size_t records, std::size_t bytes);

 private:
  std::size_t size_ = 1;
};

class RecordSpillWriter final : public Sink {
 public:
  RecordSpillWriter(const SpillFormat& format, const TaskScope& scope);

  void push(const Batch& batch) override;
  /// The last call.
  RecordSpill finish();

 private:
  Encoder encoder_;
  PieceCompressor compressor_;
  SpillWriter file_;
  Reservation memory_;
  SliceSizer slices_;
  Buffer raw_;
  std::uint64_t records_ = 0;
  std::size_t longest_slice_ = 0;
};

class RecordSpillReader {
 public:
  /// The spill must stay where it is.
  RecordSpillReader(const RecordSpill& spill, const SpillFormat& format, const TaskScope& scope);

  /// As RecordStream's. It must not be called again after the empty batch.
  Batch next();
  void* record(std::size_t index) const { return stream_.record(index); }
  /// Pushes all that is left.
  void drain(Sink& out);

 private:
  const CancelFlag* cancel_;
  std::uint64_t records_;
  SpillReader file_;
  PieceDecompressor raw_;
  RecordStream stream_;
};

}  // namespace faro

#pragma GCC visibility pop
