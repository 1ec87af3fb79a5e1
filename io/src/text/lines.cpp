#include "text/lines.h"

#include <algorithm>
#include <bit>
#include <string_view>

#include "faro/io/encoding.h"
#include "text/byte_masks.h"
#include "text/line_buffer.h"

namespace faro {
namespace {

constexpr std::string_view kLineEnds = "\r\n";
constexpr std::size_t kNone = std::string_view::npos;

// Where the line after the one that `from` is in starts, if that is known yet.
std::size_t next_line(std::string_view text, std::size_t from, bool ended) {
  const std::size_t end = text.find_first_of(kLineEnds, from);
  if (end == kNone || (text[end] == '\r' && end + 1 == text.size()))
    return ended ? text.size() : kNone;
  return end + (text.substr(end, 2) == kLineEnds ? 2 : 1);
}

// The size of the whole lines. None ends before `from`, and a last CR may yet get its LF.
std::size_t whole_lines(std::string_view text, std::size_t from) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  const std::size_t end = text.substr(std::min(from, text.size())).find_last_of(kLineEnds);
  return end == kNone ? 0 : from + end + 1;
}

class LineReader {
 public:
  LineReader(ByteSource& source, const LineRange& range, const TaskScope& scope, Sink& out)
      : source_(&source),
        range_(&range),
        scope_(scope),
        buffer_(scope.memory, "a line of", range.path),
        lines_(buffer_, scope.metrics, out),
        offset_(range.start) {}

  void run() {
    if (range_->start > 0 && !skip_first_line()) return;
    while (offset_ <= range_->end) {
      const std::size_t searched =
          buffer_.size() - std::min<std::size_t>(buffer_.size(), fresh_ + 1);
      std::size_t size = ended_ ? buffer_.size() : whole_lines(text(), searched);
      const std::uint64_t last_start = range_->end - offset_;
      if (size > last_start) size = next_line(text().substr(0, size), last_start, true);
      push_lines(size);
      if (ended_ || offset_ > range_->end) return;
      fill();
    }
  }

 private:
  std::string_view text() const { return buffer_.text(); }

  void fill() {
    scope_.cancel.check();
    const std::size_t before = buffer_.size();
    ended_ = !buffer_.fill(*source_);
    fresh_ = buffer_.size() - before;
  }

  void drop(std::size_t size) {
    buffer_.drop_front(size);
    offset_ += size;
  }

  // The split before this one owns the line that `start` is in.
  bool skip_first_line() {
    while (offset_ <= range_->end) {
      fill();
      if (const std::size_t start = next_line(text(), 0, ended_); start != kNone) {
        drop(start);
        fresh_ = buffer_.size();
        return true;
      }
      drop(buffer_.size() - (text().ends_with('\r') ? 1 : 0));
    }
    return false;
  }

  void push_lines(std::size_t size) {
    if (size == 0) return;
    std::string_view lines = text().substr(0, size);
    const bool has_bad_line = range_->checked && !is_text(lines);
    if (offset_ == 0) lines = without_bom(lines);
    const auto add = [&](std::string_view line) {
      if (has_bad_line) [[unlikely]] {
        const auto at = static_cast<std::uint64_t>(line.data() - text().data());
        lines_.check(line, range_->path, offset_ + at);
      }
      lines_.add(line);
    };

    std::size_t start = 0;
    for (std::size_t block = 0; block < lines.size(); block += 64) {
      std::uint64_t ends = find_in_64(
          lines.data() + block, [](ByteVector bytes) { return (bytes == '\n') | (bytes == '\r'); });
      if (lines.size() - block < 64) ends &= (std::uint64_t{1} << (lines.size() - block)) - 1;
      for (; ends != 0; ends &= ends - 1) {
        const std::size_t end = block + static_cast<std::size_t>(std::countr_zero(ends));
        const bool ends_crlf =
            end == start && end > 0 && lines[end] == '\n' && lines[end - 1] == '\r';
        if (!ends_crlf) add({lines.data() + start, end - start});
        start = end + 1;
      }
    }
    if (start < lines.size()) add(lines.substr(start));
    lines_.flush();
    scope_.metrics.input_bytes += size;
    drop(size);
  }

  ByteSource* source_;
  const LineRange* range_;
  TaskScope scope_;
  LineBuffer buffer_;
  LineBatch lines_;
  std::uint64_t offset_;   // Of the buffer in the file.
  std::size_t fresh_ = 0;  // How many of its last bytes have not been searched for a line's end.
  bool ended_ = false;
};

}  // namespace

void read_lines(ByteSource& source, const LineRange& range, const TaskScope& scope, Sink& out) {
  LineReader(source, range, scope, out).run();
}

}  // namespace faro
