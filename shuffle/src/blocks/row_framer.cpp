#include "blocks/row_framer.h"

#include "blocks/arguments.h"
#include "faro/base/detail/varint.h"

namespace faro {
namespace {

// From this size on, a call of its own costs less than a copy.
constexpr std::size_t kLargeFrame = 4 * kKiB;

}  // namespace

RowFramer::RowFramer(MapWriter& writer, MemoryBudget& budget) : writer_(&writer), memory_(budget) {
  memory_.require(sizeof *this, "a batch of rows");
}

void RowFramer::add(std::uint32_t partition, ByteView bytes, std::uint32_t records, bool alone) {
  if (count_ == kFrames || size_ > kBytes - kLargeFrame - kLongestVarint) flush();
  const std::size_t size = bytes.size();
  const bool large = size >= kLargeFrame;
  std::uint8_t* end = write_varint(data_.data() + size_, 2 * size + (alone ? 1 : 0));
  if (!large) {
    copy_bytes(end, bytes.data(), size);
    end += size;
  }
  size_ = static_cast<std::size_t>(end - data_.data());
  ends_[count_] = size_;
  partitions_[count_] = partition;
  records_[count_++] = records;
  if (!large) return;
  flush();
  const std::uint32_t none = 0;
  writer_->write({bytes, {&size, 1}, {&partition, 1}, {&none, 1}});
}

void RowFramer::add(const Rows& rows) {
  std::size_t start = 0;
  for (std::size_t i = 0; i < rows.ends.size(); ++i) {
    const std::size_t end = rows.ends[i];
    if (end < start) wrong_call("a row ends before it starts");
    if (end > rows.data.size()) wrong_call("a row ends beyond the data");
    add(rows.partitions[i], rows.data.subspan(start, end - start), 1, false);
    start = end;
  }
}

void RowFramer::flush() {
  if (count_ == 0) return;
  writer_->write({{data_.data(), size_},
                  {ends_.data(), count_},
                  {partitions_.data(), count_},
                  {records_.data(), count_}});
  size_ = 0;
  count_ = 0;
}

}  // namespace faro
