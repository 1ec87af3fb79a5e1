#pragma once

#include <string>
#include <string_view>

#include "faro/base/scratch.h"

namespace faro::test {

/// A folder for one test, removed with its contents.
class TempDir {
 public:
  TempDir();

  const std::string& path() const { return folder_.path(); }
  std::string operator/(std::string_view name) const;
  /// Creates the file and the folders above it, and returns its path.
  std::string write(std::string_view name, std::string_view content) const;

 private:
  OwnedFolder folder_;
};

}  // namespace faro::test
