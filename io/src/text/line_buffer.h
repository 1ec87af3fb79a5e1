#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "faro/base/byte_source.h"
#include "faro/base/memory.h"
#include "faro/io/encoding.h"
#include "faro/shuffle/batch.h"
#include "faro/shuffle/task_scope.h"

namespace faro {

/// Text that has been read and not yet passed on, which a long line makes large. Memory is reserved
/// before each read, and growing does not copy a long line.
class LineBuffer {
 public:
  /// `what` and `path` say what the memory is for.
  LineBuffer(MemoryBudget& budget, std::string_view what, const std::string& path);

  /// A scan may load 64 bytes beyond its end.
  std::string_view text() const { return as_text(buffer_.view()); }
  std::size_t size() const { return buffer_.size(); }

  /// Appends the source's next bytes, or returns false at its end.
  bool fill(ByteSource& source);
  /// Gives back the memory of a long line.
  void drop_front(std::size_t bytes);

 private:
  std::string purpose_;
  Reservation memory_;
  Buffer buffer_;
};

/// Gathers views into a LineBuffer, which must be flushed before that changes.
class LineBatch {
 public:
  LineBatch(const LineBuffer& buffer, TaskMetrics& metrics, Sink& out)
      : buffer_(&buffer), metrics_(&metrics), out_(&out) {}

  void add(std::string_view line) {
    lines_[count_++] = line;
    if (count_ == lines_.size()) flush();
  }

  /// Passes the earlier lines on before it refuses one, since a reader may need no more.
  void check(std::string_view line, const std::string& path, std::uint64_t offset) {
    if (is_text(line)) return;
    flush();
    check_text(line, path, offset);
  }

  void flush() {
    if (count_ == 0) return;
    metrics_->input_records += count_;
    const std::string_view last = lines_[count_ - 1];
    const auto bytes = static_cast<std::size_t>(last.data() + last.size() - lines_[0].data());
    out_->push({lines_.data(), std::exchange(count_, 0), as_bytes(buffer_->text()), bytes});
  }

 private:
  const LineBuffer* buffer_;
  TaskMetrics* metrics_;
  Sink* out_;
  std::array<std::string_view, kMaxBatch> lines_;
  std::size_t count_ = 0;
};

}  // namespace faro
