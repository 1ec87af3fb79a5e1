#include "faro/io/record_frames.h"

#include <array>

#include "faro/base/text.h"
#include "faro/shuffle/detail/record_store.h"
#include "objects/decompressed.h"

namespace faro {

RecordFrameWriter::RecordFrameWriter(const SpillFormat& format, FrameWriter frames)
    : encoder_(format.plan), compressor_(format.codec), frames_(std::move(frames)) {
  raw_.append(format.plan.serializer().header());
}

void RecordFrameWriter::push(const Batch& batch) {
  for (std::size_t done = 0; done < batch.count;) {
    const std::size_t count = slices_.next(batch.count - done);
    encoder_.encode(static_cast<const char*>(batch.data) + done * encoder_.plan().type().size,
                    count, raw_);
    slices_.observe(count, raw_.size());
    compressor_.write(raw_.view(), stored_);
    frames_.write(stored_.view());
    raw_.clear();
    stored_.clear();
    done += count;
  }
  records_ += batch.count;
}

std::uint64_t RecordFrameWriter::finish() {
  compressor_.end(raw_.view(), stored_);
  frames_.write(stored_.view());
  frames_.write_frame({});
  std::array<std::uint8_t, sizeof records_> count{};
  store_le(count.data(), records_);
  frames_.write_frame(count);
  return records_;
}

std::uint64_t save_records(const SpillFormat& format, FrameWriter frames, const TaskScope& scope,
                           const std::function<void(Sink&)>& produce) {
  RecordFrameWriter writer(format, std::move(frames));
  Reservation memory(scope.memory);
  SinkOf paid([&](const Batch& batch) {
    reserve_copy(memory, batch, "records to save", batch.bytes);  // Serialized, and compressed.
    writer.push(batch);
  });
  produce(paid);
  return writer.finish();
}

bool RecordFrames::read(Buffer& out) {
  if (records_) return false;
  if (frames_.read_frame(out) > 0) return true;
  Buffer count;
  if (frames_.read_frame(count) != sizeof(std::uint64_t))
    throw DamagedFile(frames_.path(), "is damaged: it has no count of its records");
  if (!frames_.at_end())
    throw DamagedFile(frames_.path(), "is damaged: other bytes follow its end");
  records_ = load_le<std::uint64_t>(count.data());
  return false;
}

std::uint64_t RecordFrames::verify(const CancelFlag& cancel) {
  for (Buffer frame; read(frame); frame.clear()) cancel.check();
  return *records_;
}

void RecordFrames::read_records(const SpillFormat& format, const TaskScope& scope, Sink& out) {
  Decompressed raw(format.codec, *this, scope.memory);
  RecordStream stream(format.plan, raw, scope.memory);
  const auto next = [&] {
    try {
      const Batch batch = stream.next();
      if (batch.count == 0) stream.expect_count(records_.value());
      return batch;
    } catch (const DamagedFile&) {
      throw;
    } catch (const Error& error) {
      throw error.within(quote_if_needed(frames_.path()));
    }
  };
  for (Batch batch = next(); batch.count > 0; batch = next()) {
    scope.cancel.check();
    out.push(batch);
  }
}

}  // namespace faro
