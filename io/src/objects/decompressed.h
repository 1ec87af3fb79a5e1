#pragma once

#include "faro/base/byte_source.h"
#include "faro/base/memory.h"
#include "faro/serde/codec.h"

namespace faro {

/// The raw bytes of the one codec stream in another source.
class Decompressed final : public ByteSource {
 public:
  Decompressed(const Codec& codec, ByteSource& stored, MemoryBudget& budget)
      : decompressor_(codec), source_(&stored), memory_(budget) {}

  bool read(Buffer& out) override {
    while (!decompressor_.read(rest_, out, 64 * kKiB)) {
      stored_.drop_front(stored_.size() - rest_.size());
      const bool more = source_->read(stored_);
      rest_ = stored_.view();
      if (!more) {
        decompressor_.finish(rest_);
        return false;
      }
      memory_.require(stored_.size(), "compressed records");
    }
    return true;
  }

 private:
  Decompressor decompressor_;
  ByteSource* source_;
  Reservation memory_;
  Buffer stored_;
  ByteView rest_;
};

}  // namespace faro
