#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "faro/base/text.h"
#include "faro/core/compute.h"
#include "faro/core/rdd.h"
#include "text/input_files.h"
#include "text/lines.h"

namespace faro {
namespace {

using SplitFields = std::tuple<std::string, std::uint64_t, std::uint64_t>;

/// A file from the start of a split. Beyond the split's end, only one line is wanted.
class SplitSource final : public ByteSource {
 public:
  explicit SplitSource(const LineRange& range)
      : file_(local_disk().open(range.path, OpenMode::read)),
        offset_(range.start),
        end_(range.end) {}

  bool read(Buffer& out) override {
    constexpr std::size_t kMost = 128 * kKiB;
    const std::size_t wanted = std::min<std::uint64_t>(
        kMost, offset_ < end_ ? end_ - offset_ + kKiB : offset_ - end_ + kKiB);
    const std::size_t size = file_->read_at(offset_, {out.room(wanted), wanted});
    out.commit(size);
    offset_ += size;
    if (size == 0 && offset_ < end_) {
      throw Error(ErrorCode::io, fmt::format("{} has become shorter since the job was planned",
                                             quote_if_needed(file_->path())));
    }
    return size > 0;
  }

 private:
  std::unique_ptr<File> file_;
  std::uint64_t offset_;
  std::uint64_t end_;
};

void compute_text(const Compute& compute, Sink& out) {
  auto [path, start, length] =
      decode_value<SplitFields>(compute.plans(), compute.arguments()[compute.partition()]);
  const LineRange range{std::move(path), start, start + length, checks_utf8(compute.conf())};
  SplitSource source(range);
  read_lines(source, range, compute.scope(), out);
}

}  // namespace

Rdd<std::string_view> Context::text_file(const Paths& paths, std::size_t min_partitions) {
  checks_utf8(conf());
  if (min_partitions == 0) min_partitions = std::min(default_parallelism(), 2U);
  if (min_partitions > kMaxShufflePartitions) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("min_partitions is at most {}", kMaxShufflePartitions));
  }
  const std::vector<FileSplit> splits = split_files(list_input_files(paths), min_partitions);
  std::shared_ptr<RddNode> node =
      new_node("text_file", splits.size(), {function_id<compute_text>()});
  for (const FileSplit& split : splits) {
    node->compute.arguments.push_back(
        encode_value(plans(), SplitFields(split.path, split.start, split.length)));
    node->input_bytes += split.length;
  }
  return {*this, node};
}

}  // namespace faro
