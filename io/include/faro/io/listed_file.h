#pragma once

#include <cstdint>
#include <string>

#include "faro/io/file_system.h"

#pragma GCC visibility push(default)

namespace faro {

/// Identifies a file, so that a reader notices if it was replaced or rewritten.
struct FileVersion {
  std::uint64_t size = 0;
  std::uint64_t identity = 0;  ///< These two as in FileStatus.
  std::uint64_t revision = 0;
  std::uint64_t sample = 0;  ///< A checksum of its first and last bytes.
};

FileVersion version_of(FileSystem& files, const std::string& path);

/// A file as it was when it was listed. Bytes that were appended since then are left out, so that
/// every task and every job sees the same. Any other change is an error.
class ListedFile {
 public:
  /// The file system outlives it.
  ListedFile(FileSystem& files, std::string path, const FileVersion& listed);

  FileSystem& file_system() const { return *files_; }
  const std::string& path() const { return path_; }
  std::uint64_t size() const { return listed_.size; }
  /// Fills `into`, or as much of it as the file has, and returns the number of bytes.
  std::size_t read_at(std::uint64_t offset, MutableByteView into) const;
  /// Whether bytes have been appended since it was listed.
  bool has_grown() const { return status().size > size(); }
  /// Throws if the file has changed while it was read.
  void check_unchanged() const;

 private:
  friend FileVersion version_of(FileSystem& files, const std::string& path);
  ListedFile(FileSystem& files, std::string path);

  FileVersion status() const;
  std::uint64_t sample() const;
  void check(const FileVersion& now) const;
  [[noreturn]] void refuse(std::string_view change) const;

  FileSystem* files_;
  std::string path_;
  std::unique_ptr<ReadableFile> file_;
  FileVersion listed_;
};

}  // namespace faro

#pragma GCC visibility pop
