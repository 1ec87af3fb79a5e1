#include <algorithm>
#include <utility>

#include "faro/core/ops/files.h"
#include "text/compression.h"
#include "text/hadoop_settings.h"
#include "text/output_folder.h"

namespace faro::detail {

void save_lines(Context& context, const std::shared_ptr<RddNode>& records,
                const std::string& folder, std::string_view separator, Compression compression,
                FunctionId write) {
  compression = output_compression(context.conf(), compression);
  Code code{write, {to_bytes(as_bytes(separator)), {static_cast<std::uint8_t>(compression)}}};
  OutputFolder(context, folder)
      .fill(records, "save_as_text_file", std::move(code), suffix_of(compression));
}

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

void write_lines(const Compute& compute, FormatLines format) {
  const std::string_view separator = as_text(compute.arguments()[0]);
  const auto compressor = make_compressor(static_cast<Compression>(compute.arguments()[1][0]));
  const std::unique_ptr<File> file = OutputFolder::create_part(compute);
  TaskMetrics& metrics = compute.scope().metrics;
  Buffer stored;
  const auto write = [&](ByteView bytes, bool last) {
    if (compressor) {
      stored.clear();
      compressor->compress(bytes, last, stored);
      bytes = stored.view();
    }
    file->append(bytes);
    metrics.output_bytes += bytes.size();
  };

  TextBuffer text([&](ByteView piece) { write(piece, false); });
  SinkOf lines([&](const Batch& batch) {
    metrics.output_records += batch.count;
    for (std::size_t next = 0; next < batch.count;) {
      next = format(batch, next, separator, text);
      text.write_pieces();
    }
  });
  compute.read(lines);
  write(text.view(), true);
  file->close();
}

}  // namespace faro::detail
