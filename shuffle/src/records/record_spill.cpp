#include "faro/shuffle/detail/record_spill.h"

#include <algorithm>

#include "faro/shuffle/detail/record_store.h"
#include "records/trim_buffer.h"

namespace faro {

void SliceSizer::observe(std::size_t records, std::size_t bytes) {
  constexpr std::size_t kSliceBytes = 64 * kKiB;
  const std::size_t fitting = kSliceBytes * records / std::max<std::size_t>(bytes, 1);
  size_ = std::clamp<std::size_t>(fitting, 1, std::min(4 * size_, kMaxBatch));
}

RecordSpillWriter::RecordSpillWriter(const SpillFormat& format, const TaskScope& scope)
    : encoder_(format.plan), compressor_(format.codec), file_(scope), memory_(scope.memory) {
  raw_.append(format.plan.serializer().header());
}

void RecordSpillWriter::push(const Batch& batch) {
  const std::size_t record_size = encoder_.plan().type().size;
  const std::size_t block = compressor_.block_size();
  reserve_copy(memory_, batch, "serialized records", block);
  for (std::size_t done = 0; done < batch.count;) {
    const std::size_t count = slices_.next(batch.count - done);
    const std::size_t before = raw_.size();
    encoder_.encode(static_cast<const char*>(batch.data) + done * record_size, count, raw_);
    slices_.observe(count, raw_.size() - before);
    longest_slice_ = std::max(longest_slice_, raw_.size() - before);
    if (raw_.size() > memory_.size()) memory_.require(raw_.size() + block, "serialized records");
    done += count;

    std::size_t written = 0;
    for (; raw_.size() - written >= block; written += block) {
      file_.write(compressor_.compress(raw_.view().subspan(written, block)));
    }
    raw_.drop_front(written);
    if (trim_buffer(raw_, Spill::kPage + block)) memory_.try_resize(raw_.size());
  }
  records_ += batch.count;
}

RecordSpill RecordSpillWriter::finish() {
  if (!raw_.empty() && records_ > 0) file_.write(compressor_.compress(raw_.view()));
  return {file_.finish(), records_, longest_slice_};
}

RecordSpillReader::RecordSpillReader(const RecordSpill& spill, const SpillFormat& format,
                                     const TaskScope& scope)
    : cancel_(&scope.cancel),
      records_(spill.records),
      file_(spill.file),
      raw_(format.codec, file_, scope.memory),
      stream_(format.plan, raw_, scope.memory) {}

Batch RecordSpillReader::next() {
  cancel_->check();
  if (records_ == 0) return {};
  const Batch batch = stream_.next();
  if (batch.count == 0) stream_.expect_count(records_);
  return batch;
}

void RecordSpillReader::drain(Sink& out) {
  for (Batch batch = next(); batch.count > 0; batch = next()) out.push(batch);
}

}  // namespace faro
