#pragma once

#include <string>

#include "faro/io/file_system.h"

#pragma GCC visibility push(default)

namespace faro {

/// If Hadoop has left a `.crc` file beside it, reads all of the file and throws unless they match.
void verify_whole_file(FileSystem& files, const std::string& path);

}  // namespace faro

#pragma GCC visibility pop
