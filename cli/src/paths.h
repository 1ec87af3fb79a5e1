#pragma once

#include <optional>
#include <string>
#include <vector>

#include "faro/base/scratch.h"
#include "faro/io/file_systems.h"

namespace faro::cli {

/// The files that a command names: local paths and URLs. Unlike a job's, a path without a scheme is
/// always on this machine.
class Places {
 public:
  explicit Places(const Conf& conf) : conf_(conf), systems_(conf) {}

  /// Turns a `file://` URL into a path. Throws for a scheme that no plugin serves.
  std::string resolve(const std::string& text) const;
  std::vector<std::string> resolve(std::vector<std::string> texts) const;

  // All others take resolved paths.

  bool is_remote(const std::string& path) const { return &of(path) != &of("/"); }
  FileSystem& of(const std::string& path) const { return systems_.of(path); }
  /// A local path that cannot be examined is neither, and opening it will say why.
  bool is_file(const std::string& path) const { return kind_of(path) == FileStatus::Kind::file; }
  bool is_folder(const std::string& path) const {
    return kind_of(path) == FileStatus::Kind::folder;
  }
  /// Throws if there is nothing. The path "-" passes.
  void check_exists(const std::string& path) const;
  /// The paths of all that is directly in a folder, sorted.
  std::vector<std::string> list(const std::string& folder) const;

  /// Local paths that lead to the same shuffle files. Those at URLs are copied into a scratch
  /// folder, which lasts as long as this does.
  std::vector<std::string> local_shuffles(std::vector<std::string> paths);

 private:
  FileStatus::Kind kind_of(const std::string& path) const;
  void fetch(const std::string& url, const std::string& to) const;
  void fetch_folder(const std::string& url, const std::string& to, const std::string& start,
                    bool nested) const;

  Conf conf_;
  FileSystems systems_;
  std::optional<Scratch> scratch_;
};

}  // namespace faro::cli
