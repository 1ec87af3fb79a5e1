#include "faro/shuffle/detail/record_stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "reused_records.h"
#include "trim_buffer.h"

namespace faro {

RecordStream::RecordStream(const Plan& plan, ByteSource& raw, MemoryBudget& budget)
    : decoder_(plan),
      source_(&raw),
      memory_(budget),
      records_(plan.type(), batch_capacity(plan.type().size)) {}

Batch RecordStream::next() {
  const faro_type& type = decoder_.plan().type();
  if (std::exchange(own_too_much_, false)) renew(records_, type);
  do {
    if (rest_.empty()) continue;
    if (const std::size_t count = decoder_.decode(rest_, records_.data(), records_.size())) {
      count_ += count;
      own_too_much_ = own_too_much(records_, type, count);
      return {records_.data(), count, raw_.view()};
    }
  } while (refill());
  decoder_.finish(rest_);
  source_ended_ = false;
  last_count_ = std::exchange(count_, 0);
  return {};
}

bool RecordStream::refill() {
  if (source_ended_) return false;
  raw_.drop_front(raw_.size() - rest_.size());
  trim_buffer(raw_, kMiB / 4);
  // Each try decodes an incomplete record from its start, so the tries must grow by a factor.
  const std::size_t wanted = raw_.size() + raw_.size() / 2;
  do {
    source_ended_ = !source_->read(raw_);
    // The end of a large buffer takes no memory until it is written.
    memory_.require(std::max(raw_.size(), std::min(raw_.capacity(), kMiB)), "serialized records");
  } while (!source_ended_ && raw_.size() <= wanted);
  rest_ = raw_.view();
  return true;
}

void RecordStream::expect_count(std::uint64_t records) const {
  if (last_count_ == records) return;
  throw Error(ErrorCode::bad_data,
              fmt::format("{} records were written and {} came back: the serializer {} is faulty; "
                          "try faro check-plugin",
                          records, last_count_, decoder_.plan().serializer().name()));
}

}  // namespace faro
