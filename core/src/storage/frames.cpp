#include "storage/frames.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "faro/base/checksum.h"
#include "faro/core/plans.h"

namespace faro {
namespace {

constexpr std::size_t kRecordsAt = 8;
constexpr std::size_t kChecksumAt = 12;
constexpr std::size_t kHeaderSize = 16;
constexpr std::size_t kFrameBytes = 64 * kKiB;
constexpr std::uint32_t kFrameRecords = 1U << 20;  // Some records take no bytes.

/// Gives the frames one by one, once they are verified.
class FrameCursor {
 public:
  FrameCursor(OpenBlock& bytes, std::uint32_t seed) : bytes_(&bytes), checksum_(seed) {}

  /// Returns the frame's number of records, which is 0 at the end.
  std::uint32_t next() {
    const std::uint64_t left = bytes_->size() - offset_;
    if (left < kHeaderSize) refuse();
    std::array<std::uint8_t, kHeaderSize> header{};
    bytes_->read(offset_, header);
    const auto size = load_le<std::uint64_t>(header.data());
    if (size > left - kHeaderSize) refuse();
    payload_.resize(size);
    if (size > 0) bytes_->read(offset_ + kHeaderSize, {payload_.data(), size});
    checksum_ = crc32c(payload_.view(), crc32c(ByteView(header).first(kChecksumAt), checksum_));
    if (checksum_ != load_le<std::uint32_t>(header.data() + kChecksumAt)) refuse();
    offset_ += kHeaderSize + size;
    return load_le<std::uint32_t>(header.data() + kRecordsAt);
  }

  ByteView payload() const { return payload_.view(); }

 private:
  [[noreturn]] void refuse() const {
    throw Error(ErrorCode::bad_data,
                fmt::format("it is damaged or cut short after byte {}", offset_));
  }

  OpenBlock* bytes_;
  std::uint32_t checksum_;
  std::uint64_t offset_ = 0;
  Buffer payload_;
};

class OpenFile final : public OpenBlock {
 public:
  explicit OpenFile(std::unique_ptr<File> file) : file_(std::move(file)), size_(file_->size()) {}

  std::uint64_t size() const override { return size_; }
  void read(std::uint64_t offset, MutableByteView into) override {
    file_->read_exactly(offset, into);
  }

 private:
  std::unique_ptr<File> file_;
  std::uint64_t size_;
};

}  // namespace

FrameWriter::FrameWriter(const SpillFormat& format, std::uint32_t seed,
                         std::function<void(ByteView)> out)
    : encoder_(format.plan), compressor_(format.codec), checksum_(seed), out_(std::move(out)) {}

void FrameWriter::push(const Batch& batch) {
  const Plan& plan = encoder_.plan();
  for (std::size_t done = 0; done < batch.count;) {
    if (records_ == 0) raw_.append(plan.serializer().header());
    const std::size_t count = slices_.next(batch.count - done);
    const std::size_t before = raw_.size();
    encoder_.encode(static_cast<const char*>(batch.data) + done * plan.type().size, count, raw_);
    slices_.observe(count, raw_.size() - before);
    done += count;
    records_ += static_cast<std::uint32_t>(count);
    if (raw_.size() >= kFrameBytes || records_ >= kFrameRecords) write_frame();
  }
}

void FrameWriter::finish() {
  if (records_ > 0) write_frame();
  write_frame();
}

void FrameWriter::write_frame() {
  frame_.resize(kHeaderSize);
  if (records_ > 0) compressor_.end(raw_.view(), frame_);
  raw_.clear();
  store_le<std::uint64_t>(frame_.data(), frame_.size() - kHeaderSize);
  store_le(frame_.data() + kRecordsAt, std::exchange(records_, 0));
  checksum_ = crc32c(frame_.view().subspan(kHeaderSize),
                     crc32c(frame_.view().first(kChecksumAt), checksum_));
  store_le(frame_.data() + kChecksumAt, checksum_);
  out_(frame_.view());
}

void verify_frames(OpenBlock& bytes, std::uint32_t seed, const CancelFlag& cancel) {
  for (FrameCursor frames(bytes, seed); frames.next() > 0;) cancel.check();
}

void read_frames(OpenBlock& bytes, std::uint32_t seed, const SpillFormat& format,
                 const TaskScope& scope, Sink& out) {
  FrameCursor frames(bytes, seed);
  Decompressor decompressor(format.codec);
  Reservation memory(scope.memory);
  Buffer raw;
  std::uint64_t decoded = 0;
  SinkOf counted([&](const Batch& batch) {
    decoded += batch.count;
    out.push(batch);
  });
  while (const std::uint32_t records = frames.next()) {
    scope.cancel.check();
    raw.clear();
    ByteView rest = frames.payload();
    while (decompressor.read(rest, raw, 2 * kFrameBytes)) {
    }
    decompressor.finish(rest);
    const std::size_t held = raw.size() + frames.payload().size();
    if (held > memory.size()) memory.require(held, "serialized records");
    decode_records(format.plan, raw.view(), counted);
    if (std::exchange(decoded, 0) == records) continue;
    throw Error(ErrorCode::bad_data,
                fmt::format("the serializer {} gave back more or fewer records than it was given; "
                            "try faro check-plugin",
                            format.plan.serializer().name()));
  }
}

std::unique_ptr<OpenBlock> open_file(Disk& disk, const std::string& path) {
  return std::make_unique<OpenFile>(disk.open(path, OpenMode::read));
}

}  // namespace faro
