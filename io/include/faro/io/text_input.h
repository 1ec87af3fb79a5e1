#pragma once

#include <string>
#include <vector>

#include "faro/io/listing.h"
#include "faro/shuffle/batch.h"
#include "faro/shuffle/task_scope.h"

#pragma GCC visibility push(default)

namespace faro {

// The driver lists and splits the files, and a task reads what one partition's argument names.

/// Splits text files as Spark's textFile does.
FilePartitions split_text_files(const FileSystems& systems, const Conf& conf,
                                const std::vector<std::string>& paths, std::size_t min_partitions);
/// Pushes lines as std::string_view.
void read_text_split(const FileSystems& systems, const Conf& conf, ByteView argument,
                     const TaskScope& scope, Sink& out);

/// Groups files as Spark's wholeTextFiles does.
FilePartitions group_whole_files(const FileSystems& systems, const Conf& conf,
                                 const std::vector<std::string>& paths, std::size_t min_partitions);
/// Pushes pairs of a path and a text, each a std::string_view.
void read_whole_files(const FileSystems& systems, const Conf& conf, ByteView argument,
                      const TaskScope& scope, Sink& out);

}  // namespace faro

#pragma GCC visibility pop
