#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"
#include "faro/core/compute.h"
#include "faro/core/rdd.h"
#include "text/compression.h"
#include "text/lines.h"
#include "text/text_source.h"

namespace faro {
namespace {

// A partition's argument is its splits, each as its start, its length, its path and a NUL.
void append_split(Bytes& argument, const FileSplit& split) {
  Buffer bytes;
  bytes.append_le(split.start);
  bytes.append_le(split.length);
  bytes.append(as_bytes({split.path.c_str(), split.path.size() + 1}));
  argument.insert(argument.end(), bytes.data(), bytes.data() + bytes.size());
}

FileSplit take_split(ByteView& argument) {
  FileSplit split{as_text(argument.subspan(16)).data(), load_le<std::uint64_t>(argument.data()),
                  load_le<std::uint64_t>(argument.data() + 8)};
  argument = argument.subspan(16 + split.path.size() + 1);
  return split;
}

template <class Read>
void read_text(const FileSplit& split, const Encoding& encoding, const TaskScope& scope,
               Read read) {
  TextSource source(split, encoding, scope.cancel);
  try {
    read(source);
  } catch (const std::exception&) {
    const Error error = current_error();
    const bool from_user = error.code() == ErrorCode::failed;
    if (from_user || error.code() == ErrorCode::bad_data) source.check_for_damage();
    // A function that refuses a line cannot know which file has it.
    if (from_user) throw error.within("reading " + quote_if_needed(split.path));
    throw;
  }
}

void compute_text(const Compute& compute, Sink& out) {
  ByteView argument = compute.arguments()[compute.partition()];
  const FileSplit split = take_split(argument);
  const Encoding encoding(compute.conf());
  LineRange range{split.path, split.start, split.start + split.length, encoding.checks_utf8()};
  if (is_stream(split.path, encoding)) {
    if (split.start > 0) return;
    range.end = UINT64_MAX;
  }
  read_text(split, encoding, compute.scope(),
            [&](ByteSource& source) { read_lines(source, range, compute.scope(), out); });
}

void compute_whole_files(const Compute& compute, Sink& out) {
  const TaskScope& scope = compute.scope();
  const Encoding encoding(compute.conf());
  for (ByteView argument = compute.arguments()[compute.partition()]; !argument.empty();) {
    const FileSplit file = take_split(argument);
    const std::string purpose = "the file " + quote_if_needed(file.path);
    Reservation memory(scope.memory);
    Buffer text;
    read_text(file, encoding, scope, [&](ByteSource& source) {
      while (source.read(text)) memory.require(text.size(), purpose.c_str());
      if (encoding.checks_utf8()) check_utf8(as_text(text.view()), file.path, 0);
    });
    scope.metrics.input_records += 1;
    scope.metrics.input_bytes += text.size();
    const std::pair record(std::string_view(file.path), without_bom(as_text(text.view())));
    out.push({&record, 1, text.view()});
  }
}

std::size_t checked_minimum(const Context& context, std::size_t min_partitions) {
  if (min_partitions > kMaxShufflePartitions) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("min_partitions is at most {}", kMaxShufflePartitions));
  }
  return min_partitions > 0 ? min_partitions : std::min(context.default_parallelism(), 2U);
}

std::uint64_t total_size(const std::vector<InputFile>& files) {
  std::uint64_t total = 0;
  for (const InputFile& file : files) total += file.size;
  return total;
}

}  // namespace

Rdd<std::string_view> Context::text_file(const Paths& paths, std::size_t min_partitions) {
  const Encoding encoding(conf());
  min_partitions = checked_minimum(*this, min_partitions);
  std::vector<InputFile> files = list_input_files(paths);
  // A bzip2 file has as many partitions as in Spark, although the first gets all its lines.
  for (InputFile& file : files) {
    file.splittable =
        !is_stream(file.path, encoding) || compression_of(file.path) == Compression::bzip2;
  }
  const std::vector<FileSplit> splits = split_files(files, min_partitions);
  const auto node = new_node("text_file", splits.size(), {function_id<compute_text>()});
  for (const FileSplit& split : splits) append_split(node->compute.arguments.emplace_back(), split);
  node->input_bytes = total_size(files);
  return {*this, node};
}

Rdd<std::pair<std::string_view, std::string_view>> Context::whole_text_files(
    const Paths& paths, std::size_t min_partitions) {
  const Encoding checked(conf());
  min_partitions = checked_minimum(*this, min_partitions);
  const std::vector<InputFile> files = list_input_files(paths);
  // As in Spark, a partition takes files until it has its share of the bytes.
  const std::uint64_t total = total_size(files);
  const std::uint64_t share = total > 0 ? (total - 1) / min_partitions + 1 : 1;
  Code code{function_id<compute_whole_files>()};
  std::uint64_t taken = share;
  for (const InputFile& file : files) {
    if (taken >= share) {
      code.arguments.emplace_back();
      taken = 0;
    }
    append_split(code.arguments.back(), {file.path, 0, file.size});
    taken += file.size;
  }
  const std::size_t partitions = code.arguments.size();
  const auto node = new_node("whole_text_files", partitions, std::move(code));
  node->input_bytes = total;
  return {*this, node};
}

}  // namespace faro
