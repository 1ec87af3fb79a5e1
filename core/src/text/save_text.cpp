#include "faro/core/ops/files.h"
#include "text/output_folder.h"

namespace faro::detail {

void save_lines(Context& context, const std::shared_ptr<RddNode>& records,
                const std::string& folder, std::string_view separator, FunctionId write) {
  OutputFolder(context, folder)
      .fill(records, "save_as_text_file", {write, {to_bytes(as_bytes(separator))}});
}

void write_lines(const Compute& compute, FormatLines format) {
  constexpr std::size_t kWriteSize = 256 * kKiB;
  const std::string_view separator = as_text(compute.arguments().front());
  const std::unique_ptr<File> file = OutputFolder::create_part(compute);
  TaskMetrics& metrics = compute.scope().metrics;
  Buffer text;
  const auto write = [&](std::size_t size) {
    file->append(text.view().first(size));
    text.drop_front(size);
    metrics.output_bytes += size;
  };
  SinkOf lines([&](const Batch& batch) {
    format(batch, separator, text);
    metrics.output_records += batch.count;
    // Whole, aligned pages are the cheapest for the page cache.
    if (text.size() >= kWriteSize) write(text.size() / kWriteSize * kWriteSize);
  });
  compute.read(lines);
  write(text.size());
  file->close();
}

}  // namespace faro::detail
