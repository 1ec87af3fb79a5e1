#include "text/line_buffer.h"

#include <fmt/core.h>

#include "faro/base/text.h"
#include "faro/io/compressed_files.h"

namespace faro {
namespace {

constexpr std::size_t kLongLine = kMiB;
// malloc gives this size a mapping of its own. Its pages cost nothing until they are filled,
// realloc moves them without a copy, and free returns them to the system.
constexpr std::size_t kMappedSize = 32 * kMiB;

}  // namespace

LineBuffer::LineBuffer(MemoryBudget& budget, std::string_view what, const std::string& path)
    : purpose_(fmt::format("{} {}", what, quote_if_needed(path))), memory_(budget) {}

bool LineBuffer::fill(ByteSource& source) {
  if (size() + kTextStep > memory_.size()) memory_.require(size() + kTextStep, purpose_.c_str());
  if (size() > kLongLine && buffer_.capacity() < kMappedSize) buffer_.room(kMappedSize);
  const bool more = source.read(buffer_);
  buffer_.room(64);
  return more;
}

void LineBuffer::drop_front(std::size_t bytes) {
  if (buffer_.capacity() < kMappedSize || size() - bytes > kLongLine) {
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
