#include "text/delimited.h"

#include <algorithm>
#include <optional>

#include "faro/io/encoding.h"
#include "text/line_buffer.h"

namespace faro {
namespace {

// The end of the first delimiter in the range that surely ends a record. A match is in doubt if
// another overlaps it from the left, as when "\n\n" is looked for among five line feeds.
std::optional<std::uint64_t> sure_record_start(const ListedFile& file, ByteRange range,
                                               std::string_view delimiter,
                                               const CancelFlag& cancel) {
  constexpr std::size_t kScanned = 16 * kKiB;
  const std::size_t overlap = delimiter.size() - 1;
  Bytes bytes(kScanned + overlap);
  std::uint64_t clear_from = range.start;
  for (std::uint64_t offset = range.start - std::min<std::uint64_t>(range.start, overlap);
       offset < range.end; offset += kScanned) {
    cancel.check();
    const std::string_view text = as_text(bytes).substr(0, file.read_at(offset, bytes));
    for (std::size_t at = text.find(delimiter); at != std::string_view::npos;
         at = text.find(delimiter, at + 1)) {
      if (offset + at >= range.end) return std::nullopt;
      const std::uint64_t end = offset + at + delimiter.size();
      if (offset + at >= clear_from) return end;
      clear_from = end;
    }
  }
  return std::nullopt;
}

}  // namespace

ByteRange whole_records(const ListedFile& file, ByteRange split, std::string_view delimiter,
                        const CancelFlag& cancel) {
  const auto start = split.start == 0 ? 0 : sure_record_start(file, split, delimiter, cancel);
  if (!start) return {file.size(), file.size()};
  const auto end = sure_record_start(file, {split.end, file.size()}, delimiter, cancel);
  return {*start, end.value_or(file.size())};
}

void read_delimited(ByteSource& source, const LineRange& range, std::string_view delimiter,
                    const TaskScope& scope, Sink& out) {
  LineBuffer buffer(scope.memory, "a record of", range.path);
  LineBatch records(buffer, scope.metrics, out);
  // Text is checked in bulk, which is faster, unless the delimiter has a NUL, which would fail.
  const bool check_each = range.checked && delimiter.find('\0') != std::string_view::npos;
  std::uint64_t offset = range.start;
  for (bool more = true; more && offset < range.end;) {
    scope.cancel.check();
    const std::size_t searched = buffer.size() - std::min(buffer.size(), delimiter.size() - 1);
    more = buffer.fill(source);
    const std::string_view text = buffer.text().substr(0, range.end - offset);
    more = more && text.size() < range.end - offset;

    // The last match of the delimiter may not end a record, but no record ends after it.
    const std::size_t last = text.substr(searched).rfind(delimiter);
    if (more && last == std::string_view::npos) continue;
    const std::string_view known = more ? text.substr(0, searched + last + delimiter.size()) : text;
    const bool may_be_bad = check_each || (range.checked && !is_text(known));

    std::size_t start = offset == 0 ? known.size() - without_bom(known).size() : 0;
    while (start < known.size()) {
      const std::size_t end = known.find(delimiter, start);
      if (more && end == std::string_view::npos) break;
      const std::string_view record = known.substr(start, end - start);
      if (may_be_bad) records.check(record, range.path, offset + start);
      records.add(record);
      start = std::min(known.size(), start + record.size() + delimiter.size());
    }
    records.flush();
    scope.metrics.input_bytes += start;
    buffer.drop_front(start);
    offset += start;
  }
}

}  // namespace faro
