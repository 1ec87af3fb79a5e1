#pragma once

#include <cstdint>
#include <optional>

#include "faro/base/memory.h"
#include "faro/serde/objects.h"
#include "faro/serde/serializer.h"
#include "faro/shuffle/batch.h"
#include "faro/shuffle/detail/pieces.h"

#pragma GCC visibility push(default)

namespace faro {

/// Decodes the serializer streams in a source into batches. It belongs to one thread.
class RecordStream {
 public:
  RecordStream(const Plan& plan, ByteSource& raw, MemoryBudget& budget);

  /// The next records, valid until the next call. An empty batch ends the stream; a later call
  /// reads another stream from the source.
  Batch next();
  /// The records of the last batch, whose contents a caller may take.
  void* record(std::size_t index) const { return records_.at(index); }
  /// After the end of a stream: throws unless it had this many records.
  void expect_count(std::uint64_t records) const;

 private:
  bool refill();
  void drop_decoded(std::size_t bytes);

  Decoder decoder_;
  ByteSource* source_;
  Reservation memory_;
  Objects records_;
  bool copies_;  // Whether records own their bytes, and do not view those of the stream.
  Buffer raw_;
  ByteView rest_;
  bool source_ended_ = false;
  bool own_too_much_ = false;  // The records of the last batch do.
  std::uint64_t count_ = 0;
  std::uint64_t last_count_ = 0;
};

}  // namespace faro

#pragma GCC visibility pop
