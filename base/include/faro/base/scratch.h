#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "faro/base/conf.h"
#include "faro/base/disk.h"

#pragma GCC visibility push(default)

namespace faro {

/// Removes a folder with its contents, although others may still be creating or removing files in
/// it. Meanwhile its name ends in ".removed", so that name must be the caller's too.
void remove_while_in_use(const std::string& folder) noexcept;

enum class FolderAccess : std::uint8_t {
  owner,  ///< Only its user can open it.
  usual,  ///< As for any new folder: the umask or the parent's default ACL decides.
};

/// A new folder, removed with its contents on destruction. A forked child leaves it alone.
class OwnedFolder {
 public:
  /// The name is `prefix` and random digits. `parent` is created if it is missing.
  OwnedFolder(const std::string& parent, std::string_view prefix,
              FolderAccess access = FolderAccess::owner);
  OwnedFolder(OwnedFolder&& other) noexcept;
  OwnedFolder& operator=(OwnedFolder&&) = delete;
  ~OwnedFolder();

  /// An absolute path.
  const std::string& path() const { return path_; }
  /// Leaves it in place on destruction.
  void keep() { kept_ = true; }

 private:
  std::string path_;
  int process_;  // The id of the one that made it.
  bool kept_ = false;
};

inline constexpr Setting kLocalDir{
    .key = "spark.local.dir",
    .kind = SettingKind::list,
    .fallback = "/tmp",
    .doc = "Folders for shuffle and spill files, which are removed at exit."};
inline constexpr Setting kKeepScratch{
    .key = "spark.faro.scratch.keep",
    .kind = SettingKind::flag,
    .fallback = "false",
    .doc = "Whether shuffle files stay in spark.local.dir after exit, for faro inspect."};

/// Where one process keeps its temporary files: a folder of its own in each of several parents.
/// It is shared between threads.
class Scratch {
 public:
  /// Skips the parents that cannot be used, and throws if none is left.
  explicit Scratch(const std::vector<std::string>& parents, Disk& disk = local_disk());

  Disk& disk() const { return *disk_; }
  std::vector<std::string> folders() const;
  /// A warning for each parent that was skipped.
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// The folder for files of this `key`. Consecutive keys take turns among the folders.
  const std::string& folder(std::uint64_t key) const;
  /// A path that no other call returns.
  std::string unique_path(std::string_view prefix);
  /// Leaves the folders in place on destruction.
  void keep();

 private:
  Disk* disk_;
  std::vector<OwnedFolder> folders_;
  std::vector<std::string> warnings_;
  std::atomic<std::uint64_t> next_ = 0;
};

}  // namespace faro

#pragma GCC visibility pop
