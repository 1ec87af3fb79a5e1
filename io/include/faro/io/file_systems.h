#pragma once

#include <map>
#include <memory>
#include <string>

#include "faro/base/conf.h"
#include "faro/io/file_system.h"

#pragma GCC visibility push(default)

namespace faro {

inline constexpr Setting kOutputSync{
    .key = "spark.faro.output.sync",
    .kind = SettingKind::flag,
    .fallback = "true",
    .doc = "Whether a save waits until its output is on the device, and so survives a power cut."};

/// This machine's files.
std::shared_ptr<FileSystem> make_local_file_system(const Conf& conf = {});

/// File systems by the scheme of their URLs, such as "mem" for mem://bucket/file.
using FileSystemsByScheme = std::map<std::string, std::shared_ptr<FileSystem>, std::less<>>;

/// Chooses the file system of each path. Copies share them, and so may threads.
class FileSystems {
 public:
  /// It has the local one and the `others`.
  explicit FileSystems(const Conf& conf, FileSystemsByScheme others = {});

  /// Turns a user's path into one for a FileSystem: removes `file://`, or applies `fs.defaultFS`.
  /// Throws for a scheme that has no file system.
  std::string resolve(const std::string& text) const;
  /// The file system of a resolved path.
  FileSystem& of(std::string_view path) const;
  /// Whether a text resolves, as it stands, to something that is there. It never throws.
  bool exists(const std::string& text) const;

 private:
  FileSystem* find(std::string_view url) const;

  std::shared_ptr<FileSystem> local_;
  FileSystemsByScheme others_;
  Conf conf_;
};

}  // namespace faro

#pragma GCC visibility pop
