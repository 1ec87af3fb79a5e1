#pragma once

#include <cstdint>
#include <string>

namespace faro::sql {

/// One holder's locks on one table's folder, against other threads and processes. They are bytes
/// of a file beside the metastore, so the system frees those of a process that dies.
class FolderLocks {
 public:
  enum class Lock : std::uint8_t {
    queue,         ///< Held by the next writer, so that the last one cannot always be first again.
    writer,        ///< Held for all of a change, so that changes take turns.
    listing,       ///< Shared while a reader lists the files, and exclusive while a commit is made.
    readers,       ///< Shared by those who read what they have listed.
    late_readers,  ///< The same, for those who came after a commit, while its litter was there.
  };

  /// In a catalog that has no such file and may not be written, all locks are free.
  FolderLocks(const std::string& catalog_folder, const std::string& location);
  FolderLocks(const FolderLocks&) = delete;
  FolderLocks& operator=(const FolderLocks&) = delete;
  ~FolderLocks();

  void share(Lock lock);
  void take(Lock lock);
  bool try_take(Lock lock);
  void release(Lock lock);

 private:
  bool set(Lock lock, short type, bool wait);

  std::string path_;
  int descriptor_;
  std::int64_t first_byte_;
};

}  // namespace faro::sql
