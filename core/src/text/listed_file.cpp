#include "text/listed_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "faro/base/checksum.h"
#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro {

FileVersion version_of(const std::string& path) {
  ListedFile file(path);
  file.listed_ = file.status();
  file.listed_.sample = file.sample();
  return file.listed_;
}

// A pipe that has taken the file's name must not block the task.
ListedFile::ListedFile(std::string path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) throw_errno("open", path_);
}

ListedFile::ListedFile(std::string path, const FileVersion& listed) : ListedFile(std::move(path)) {
  listed_ = listed;
  check(status());
}

ListedFile::~ListedFile() { close(descriptor_); }

std::size_t ListedFile::read_at(std::uint64_t offset, MutableByteView into) const {
  const std::size_t wanted =
      std::min<std::uint64_t>(into.size(), size() - std::min(offset, size()));
  for (std::size_t done = 0; done < wanted;) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pread(descriptor_, into.data() + done, wanted - done, static_cast<off_t>(offset + done)));
    if (count < 0) throw_errno("read", path_);
    if (count == 0) refuse("become shorter");
    done += static_cast<std::size_t>(count);
  }
  return wanted;
}

void ListedFile::check_unchanged() const {
  const FileVersion now = status();
  if (now.size != size() || now.modified != listed_.modified) check(now);
}

FileVersion ListedFile::status() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) throw_errno("examine", path_);
  return {.size = static_cast<std::uint64_t>(status.st_size),
          .inode = status.st_ino,
          .modified = static_cast<std::uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000 +
                      static_cast<std::uint64_t>(status.st_mtim.tv_nsec)};
}

std::uint64_t ListedFile::sample() const {
  std::array<std::uint8_t, 4 * kKiB> bytes{};
  const std::uint32_t first = crc32c({bytes.data(), read_at(0, bytes)});
  if (size() <= bytes.size()) return first;
  return std::uint64_t{first} << 32 | crc32c({bytes.data(), read_at(size() - bytes.size(), bytes)});
}

// Some network file systems number inodes anew on each machine, so only a file that has grown is
// judged by its inode.
void ListedFile::check(const FileVersion& now) const {
  if (now.size < size()) refuse("become shorter");
  const bool same =
      now.size == size() ? now.modified == listed_.modified : now.inode == listed_.inode;
  if (!same || sample() != listed_.sample) refuse("been replaced or rewritten");
}

void ListedFile::refuse(std::string_view change) const {
  throw Error(ErrorCode::io, fmt::format("{} has {} since it was listed; to read it as it is now, "
                                         "make its RDD again",
                                         quote_if_needed(path_), change));
}

}  // namespace faro
