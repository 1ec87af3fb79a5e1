#pragma once

#include <array>
#include <cstddef>

#include "faro/serde/objects.h"
#include "faro/shuffle/batch.h"
#include "faro/shuffle/detail/kernels.h"
#include "records/reused_records.h"

namespace faro {

/// Makes batches of scattered records, whose contents it takes when it flushes.
class Gatherer {
 public:
  Gatherer(const RecordKernels& kernels, Sink& out)
      : kernels_(&kernels),
        type_(&kernels.type()),
        out_(&out),
        batch_(*type_, batch_capacity(type_->size)) {}

  void add(void* record) {
    records_[count_++] = record;
    if (count_ == batch_.size()) flush();
  }

  void flush() {
    for (std::size_t done = 0; done < count_;) {
      const Batch batch = kernels_->gather(batch_.data(), records_.data() + done, count_ - done);
      out_->push(batch);
      if (batch.bytes > kBatchBytes) renew(batch_, *type_);
      done += batch.count;
    }
    count_ = 0;
  }

 private:
  const RecordKernels* kernels_;
  const faro_type* type_;
  Sink* out_;
  Objects batch_;
  std::array<void*, kMaxBatch> records_{};
  std::size_t count_ = 0;
};

}  // namespace faro
