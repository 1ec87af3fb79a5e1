#include "support/paths.h"

#include <filesystem>

namespace faro::test {

std::string source_path(std::string_view name) { return FARO_SOURCE_DIR "/" + std::string(name); }

std::string build_path(std::string_view name) { return FARO_BUILD_DIR "/" + std::string(name); }

// A walk cannot go on after a folder that vanished, so it starts again.
std::vector<std::string> paths_below(const std::string& folder) {
  namespace fs = std::filesystem;
  while (true) {
    std::vector<std::string> paths;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder); entry != end(entry);
         entry.increment(error))
      paths.push_back(entry->path());
    if (!error) return paths;
    if (error != std::errc::no_such_file_or_directory)
      throw fs::filesystem_error("cannot walk", folder, error);
  }
}

}  // namespace faro::test
