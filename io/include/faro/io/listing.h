#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "faro/io/file_systems.h"
#include "faro/io/hadoop_settings.h"

#pragma GCC visibility push(default)

namespace faro {

struct InputFile {
  std::string path;  ///< Absolute.
  std::uint64_t size = 0;
  bool splittable = true;
  std::uint64_t block_size = 0;  ///< Its store's largest split, or 0 for that of the rules.
};

/// One file, or the files of one folder sorted by name. A nested folder is an Input of its own.
struct Input {
  std::string folder;  ///< Empty for a file.
  std::vector<InputFile> files;
};

/// The files that some paths name: files, folders and globs between commas, with or without
/// `file://`. Names that start with `_` or `.` are skipped. A path that names nothing is an error.
std::vector<Input> list_inputs(const FileSystems& systems, const std::vector<std::string>& paths,
                               const InputRules& rules);
std::vector<InputFile> list_input_files(const FileSystems& systems,
                                        const std::vector<std::string>& paths,
                                        const InputRules& rules);

/// What a node needs to read some files, in one entry for each partition.
struct FilePartitions {
  std::vector<Bytes> arguments;
  std::vector<std::vector<std::string>> locations;  ///< See FileSystem::locations.
  std::uint64_t bytes = 0;                          ///< Of all files.
};

struct FileSplit {
  const InputFile* file = nullptr;
  std::uint64_t start = 0;
  std::uint64_t length = 0;
};

/// Cuts files as Hadoop does for Spark's textFile.
std::vector<FileSplit> split_files(const std::vector<InputFile>& files,
                                   std::uint64_t min_partitions, const InputRules& rules);

}  // namespace faro

#pragma GCC visibility pop
