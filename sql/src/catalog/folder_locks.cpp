#include "catalog/folder_locks.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "faro/base/error.h"

namespace faro::sql {
namespace {

// FNV-1a. All releases that share a catalog must choose the same bytes.
std::int64_t first_lock_byte(const std::string& location) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : location) hash = (hash ^ static_cast<std::uint8_t>(c)) * 0x100000001b3;
  return static_cast<std::int64_t>(hash >> 5 << 3);
}

}  // namespace

FolderLocks::FolderLocks(const std::string& catalog_folder, const std::string& location)
    : path_(catalog_folder + "/locks"),
      descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)),
      first_byte_(first_lock_byte(location)) {
  if (descriptor_ >= 0) return;
  if (errno != EACCES && errno != EROFS) throw_errno("open", path_);
  descriptor_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0 && errno != ENOENT) throw_errno("open", path_);
}

FolderLocks::~FolderLocks() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool FolderLocks::set(Lock lock, short type, bool wait) {
  struct flock range{};
  range.l_type = type;
  range.l_start = first_byte_ + static_cast<int>(lock);
  range.l_len = 1;
  while (descriptor_ >= 0 && fcntl(descriptor_, wait ? F_OFD_SETLKW : F_OFD_SETLK, &range) != 0) {
    if (errno == EAGAIN) return false;
    if (errno == EBADF) errno = EACCES;  // It is open only for reading.
    if (errno != EINTR) throw_errno("lock", path_);
  }
  return true;
}

void FolderLocks::share(Lock lock) { set(lock, F_RDLCK, true); }
void FolderLocks::take(Lock lock) { set(lock, F_WRLCK, true); }
bool FolderLocks::try_take(Lock lock) { return set(lock, F_WRLCK, false); }
void FolderLocks::release(Lock lock) { set(lock, F_UNLCK, false); }

}  // namespace faro::sql
