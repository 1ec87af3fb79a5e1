#pragma once

#include <string>
#include <vector>

#include "faro/io/file_system.h"

namespace faro {

/// Whether Spark skips it: its name starts with `_` or `.`, and it is no folder such as `_day=1`,
/// which `partitionBy` writes.
bool is_hidden(FileSystem& files, const std::string& path);

/// The paths of all that is in a folder, in the order of their names.
std::vector<std::string> entries_of(FileSystem& files, const std::string& folder);

/// Throws if the folder is a link to one that it lies in.
void refuse_loop(FileSystem& files, const std::string& folder);

/// The paths that match and are not hidden, sorted. `?` and a class stand for one character of
/// UTF-8, whatever the locale, and `**` for any number of folders.
std::vector<std::string> expand_glob(FileSystem& files, const std::string& pattern);

}  // namespace faro
