#include "support/temp_dir.h"

#include <filesystem>

#include "faro/base/disk.h"

namespace faro::test {

TempDir::TempDir() : folder_(std::filesystem::temp_directory_path(), "faro-test-") {}

std::string TempDir::operator/(std::string_view name) const {
  return path() + "/" + std::string(name);
}

std::string TempDir::write(std::string_view name, std::string_view content) const {
  std::string file = *this / name;
  std::filesystem::create_directories(std::filesystem::path(file).parent_path());
  write_file(file, as_bytes(content));
  return file;
}

}  // namespace faro::test
