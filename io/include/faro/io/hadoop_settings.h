#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "faro/base/conf.h"
#include "faro/io/compressed_files.h"

#pragma GCC visibility push(default)

/// The keys of Spark's and Hadoop's that would change what a job reads or saves. Each is honoured,
/// or refused by the call that it would change.
namespace faro {

inline constexpr Setting kRecursiveInput{
    .key = "spark.hadoop.mapreduce.input.fileinputformat.input.dir.recursive",
    .kind = SettingKind::flag,
    .fallback = "false",
    .doc = "Whether the folders inside an input folder are read too."};

std::vector<Setting> hadoop_settings();

/// How files are listed and split.
struct InputRules {
  bool recursive = false;
  bool keep_empty_files = false;  ///< As an empty partition each.
  std::uint64_t least_split = 0;
  std::uint64_t block_size = 0;  ///< The largest split, unless `least_split` is larger.

  static InputRules parse(const Conf& conf);
};

/// `fs.defaultFS`, or nothing if that is the local one.
std::string default_file_system(const Conf& conf);
/// The permissions that new folders lack, besides those of the process's umask.
unsigned hadoop_umask(const Conf& conf);

/// What ends a record of `text_file`, or nothing for the usual ends of lines.
std::string record_delimiter(const Conf& conf);

/// The compression to use for a call to `save_as_text_file` that asked for `chosen`.
Compression output_compression(const Conf& conf, Compression chosen);

}  // namespace faro

#pragma GCC visibility pop
