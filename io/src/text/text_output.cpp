#include "faro/io/text_output.h"

#include <algorithm>
#include <utility>

#include "faro/io/compressed_output.h"

namespace faro {

// Whole, aligned pages are the cheapest for the page cache.
ByteView TextBuffer::write_pieces(ByteView more) {
  const auto rest_after_pieces = [&](ByteView bytes) {
    for (; bytes.size() >= kTextPerWrite; bytes = bytes.subspan(kTextPerWrite))
      write_(bytes.first(kTextPerWrite));
    return bytes;
  };
  const std::size_t filling = std::min(more.size(), kTextPerWrite - size() % kTextPerWrite);
  Buffer::append(more.first(filling));
  drop_front(size() - rest_after_pieces(view()).size());
  return rest_after_pieces(more.subspan(filling));
}

void write_text(WritableFile& file, Compression compression, FormatLines format,
                std::string_view separator, TaskMetrics& metrics,
                const std::function<void(Sink&)>& produce) {
  CompressedOutput output(file, compression);
  TextBuffer text([&](ByteView piece) { output.write(piece, false); });
  SinkOf lines([&](const Batch& batch) {
    metrics.output_records += batch.count;
    for (std::size_t next = 0; next < batch.count;) {
      next = format(batch, next, separator, text);
      text.write_pieces();
    }
  });
  produce(lines);
  output.write(text.view(), true);
}

}  // namespace faro
