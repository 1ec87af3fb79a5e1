#include <fmt/core.h>

#include <algorithm>
#include <type_traits>

#include "faro/base/text.h"
#include "faro/core/compute.h"
#include "faro/core/rdd.h"
#include "text/delimited.h"
#include "text/input_files.h"
#include "text/line_buffer.h"
#include "text/lines.h"
#include "text/text_source.h"

namespace faro {
namespace {

struct TextSplit {
  struct Place {
    FileVersion version;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };

  Place place;
  std::string path;
};

// A partition's argument is its splits, each as its place, its path and a NUL.
void append_split(Bytes& argument, const TextSplit& split) {
  static_assert(std::has_unique_object_representations_v<TextSplit::Place>);
  Buffer bytes;
  bytes.append({reinterpret_cast<const std::uint8_t*>(&split.place), sizeof split.place});
  bytes.append(as_bytes({split.path.c_str(), split.path.size() + 1}));
  argument.insert(argument.end(), bytes.data(), bytes.data() + bytes.size());
}

TextSplit take_split(ByteView& argument) {
  TextSplit split{.path = as_text(argument.subspan(sizeof split.place)).data()};
  copy_bytes(&split.place, argument.data(), sizeof split.place);
  argument = argument.subspan(sizeof split.place + split.path.size() + 1);
  return split;
}

template <class Read>
void read_text(const ListedFile& file, ByteRange range, const Encoding& encoding,
               const TaskScope& scope, Read read) {
  TextSource source(file, range, encoding, scope);
  try {
    read(source);
  } catch (const std::exception&) {
    const Error error = current_error();
    const bool from_user = error.code() == ErrorCode::failed;
    if (from_user || error.code() == ErrorCode::bad_data) {
      file.check_unchanged();
      source.check_for_damage();
    }
    // A function that refuses a line cannot know which file has it.
    if (from_user) throw error.within("reading " + quote_if_needed(file.path()));
    throw;
  }
  file.check_unchanged();
}

// Whoever appends to a file may have written only the start of a line when it was listed.
void refuse_torn_line(const ListedFile& file, bool stream, std::string_view delimiter) {
  if (!file.has_grown()) return;
  Bytes end(std::min<std::uint64_t>(std::max<std::size_t>(delimiter.size(), 1), file.size()));
  file.read_at(file.size() - end.size(), end);
  const std::string_view last = as_text(end);
  const bool whole = delimiter.empty() ? last == "\n" || last == "\r" : last == delimiter;
  if (last.empty() || (whole && !stream)) return;
  throw Error(ErrorCode::io,
              fmt::format("{} has grown since it was listed, and may then have ended inside a "
                          "line; read a copy of it, or wait until it is written",
                          quote_if_needed(file.path())));
}

void compute_text(const Compute& compute, Sink& out) {
  const TaskScope& scope = compute.scope();
  const Bytes splits = compute.partition_argument();
  ByteView argument = splits;
  const TextSplit split = take_split(argument);
  const Encoding encoding(compute.conf());
  const bool stream = is_stream(split.path, encoding);
  if (stream && split.place.start > 0) return;

  const ListedFile file(split.path, split.place.version);
  ByteRange bytes{split.place.start, stream ? file.size() : split.place.end};
  const std::string delimiter = record_delimiter(compute.conf());
  refuse_torn_line(file, stream, delimiter);
  if (!delimiter.empty()) bytes = whole_records(file, bytes, delimiter, scope.cancel);
  const LineRange lines{split.path, bytes.start, stream ? UINT64_MAX : bytes.end,
                        encoding.checks()};
  read_text(file, bytes, encoding, scope, [&](ByteSource& source) {
    if (delimiter.empty()) return read_lines(source, lines, scope, out);
    read_delimited(source, lines, delimiter, scope, out);
  });
}

void compute_whole_files(const Compute& compute, Sink& out) {
  const TaskScope& scope = compute.scope();
  const Encoding encoding(compute.conf());
  const Bytes splits = compute.partition_argument();
  for (ByteView argument = splits; !argument.empty();) {
    const TextSplit split = take_split(argument);
    const ListedFile file(split.path, split.place.version);
    LineBuffer buffer(scope.memory, "the file", split.path);
    read_text(file, {0, file.size()}, encoding, scope, [&](ByteSource& source) {
      while (buffer.fill(source)) {
      }
      if (encoding.checks()) check_text(buffer.text(), split.path, 0);
    });
    scope.metrics.input_records += 1;
    scope.metrics.input_bytes += buffer.size();
    const std::pair record(std::string_view(split.path), without_bom(buffer.text()));
    out.push({&record, 1, as_bytes(buffer.text()), buffer.size()});
  }
}

// A file may have grown since its folder was listed, so its size is taken again.
std::vector<FileVersion> note_versions(std::vector<InputFile>& files) {
  std::vector<FileVersion> versions;
  versions.reserve(files.size());
  for (InputFile& file : files) {
    file.size = versions.emplace_back(version_of(file.path)).size;
    if (file.size == 0) check_empty_file(file.path);
  }
  return versions;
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
  const InputRules rules = InputRules::parse(conf());
  record_delimiter(conf());
  min_partitions = checked_minimum(*this, min_partitions);
  std::vector<InputFile> files = list_input_files(paths, rules);
  const std::vector<FileVersion> versions = note_versions(files);
  // A bzip2 file has as many partitions as in Spark, although the first gets all its lines.
  for (InputFile& file : files) {
    file.splittable =
        !is_stream(file.path, encoding) || file_format_of(file.path) == FileFormat::bzip2;
  }
  const std::vector<FileSplit> splits = split_files(files, min_partitions, rules);
  const auto node = new_node("text_file", splits.size(), {function_id<compute_text>()});
  std::vector<Bytes> arguments;
  for (const FileSplit& split : splits) {
    const FileVersion& version = versions[static_cast<std::size_t>(split.file - files.data())];
    append_split(arguments.emplace_back(),
                 {{version, split.start, split.start + split.length}, split.file->path});
  }
  node->compute.partition_arguments = by_partition(std::move(arguments));
  node->input_bytes = total_size(files);
  return {*this, node};
}

Rdd<std::pair<std::string_view, std::string_view>> Context::whole_text_files(
    const Paths& paths, std::size_t min_partitions) {
  const Encoding checked(conf());
  min_partitions = checked_minimum(*this, min_partitions);
  std::vector<InputFile> files = list_input_files(paths, InputRules::parse(conf()));
  const std::vector<FileVersion> versions = note_versions(files);
  // As in Spark, a partition takes files until it has its share of the bytes.
  const std::uint64_t total = total_size(files);
  const std::uint64_t share = total > 0 ? (total - 1) / min_partitions + 1 : 1;
  std::vector<Bytes> arguments;
  std::uint64_t taken = share;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (taken >= share) {
      arguments.emplace_back();
      taken = 0;
    }
    append_split(arguments.back(), {{versions[i]}, files[i].path});
    taken += files[i].size;
  }
  const auto node =
      new_node("whole_text_files", arguments.size(), {function_id<compute_whole_files>()});
  node->compute.partition_arguments = by_partition(std::move(arguments));
  node->input_bytes = total;
  return {*this, node};
}

}  // namespace faro
