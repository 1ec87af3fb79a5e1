#include "text/line_buffer.h"

#include <fmt/core.h>

#include "faro/base/text.h"
#include "faro/io/compressed_files.h"

namespace faro {
namespace {

constexpr std::size_t kLongLine = kMiB;
// malloc maps a block of this size by itself. Its pages cost nothing until they are filled, realloc
// moves them without a copy, and free returns them to the system.
constexpr std::size_t kMappedBlock = 32 * kMiB;

}  // namespace

LineBuffer::LineBuffer(MemoryBudget& budget, std::string_view what, const std::string& path)
    : purpose_(fmt::format("{} {}", what, quote_if_needed(path))), memory_(budget) {}

bool LineBuffer::fill(ByteSource& source) {
  if (size() + kTextStep > memory_.size()) memory_.require(size() + kTextStep, purpose_.c_str());
  if (size() > kLongLine && buffer_.capacity() < kMappedBlock) buffer_.room(kMappedBlock);
  const bool more = source.read(buffer_);
  buffer_.room(64);
  return more;
}

void LineBuffer::drop_front(std::size_t bytes) {
  if (buffer_.capacity() < kMappedBlock || size() - bytes > kLongLine) {
    buffer_.drop_front(bytes);
    return;
  }
  Buffer rest;
  rest.room(size() - bytes + 64);
  rest.append(buffer_.view().subspan(bytes));
  buffer_ = std::move(rest);
  memory_.require(size(), purpose_.c_str());
}

}  // namespace faro
