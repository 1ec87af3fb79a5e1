#include "faro/base/disk.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <utility>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro {
namespace {

int flags_of(OpenMode mode) {
  switch (mode) {
    case OpenMode::create:
    case OpenMode::durable: return O_RDWR | O_CREAT | O_TRUNC;
    case OpenMode::append:
    case OpenMode::confidential: return O_WRONLY | O_CREAT | O_APPEND;
    case OpenMode::read: break;
  }
  return O_RDONLY;
}

int open_descriptor(const std::string& path, OpenMode mode) {
  const int fd = ::open(path.c_str(), flags_of(mode) | O_CLOEXEC,
                        mode == OpenMode::confidential ? 0660 : 0666);
  if (fd < 0 || fd > STDERR_FILENO) return fd;
  // The file must not keep a closed standard stream's number, or printed text would land in it.
  const int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  ::close(fd);
  return moved;
}

class LocalFile final : public File {
 public:
  LocalFile(std::string path, OpenMode mode)
      : path_(std::move(path)),
        fd_(open_descriptor(path_, mode)),
        durable_(mode == OpenMode::durable) {
    if (fd_ < 0) throw_errno(mode == OpenMode::read ? "open" : "create", path_);
  }
  LocalFile(const LocalFile&) = delete;
  LocalFile& operator=(const LocalFile&) = delete;
  ~LocalFile() override {
    if (fd_ >= 0) ::close(fd_);
  }

  const std::string& path() const override { return path_; }

  std::uint64_t size() const override {
    struct stat status{};
    if (fstat(fd_, &status) != 0) throw_errno("examine", path_);
    return static_cast<std::uint64_t>(status.st_size);
  }

  std::size_t read_at(std::uint64_t offset, MutableByteView into) const override {
    return read_descriptor_at(fd_, offset, into, path_);
  }

  std::string read_to_end(std::size_t limit) const {
    std::string content;
    std::array<char, 16 * kKiB> piece{};
    while (const ssize_t count = TEMP_FAILURE_RETRY(read(fd_, piece.data(), piece.size()))) {
      if (count < 0) throw_errno("read", path_);
      content.append(piece.data(), static_cast<std::size_t>(count));
      if (content.size() > limit) {
        throw Error(ErrorCode::bad_data, fmt::format("{} is larger than the limit of {}",
                                                     quote_if_needed(path_), format_size(limit)));
      }
    }
    return content;
  }

  void append(ByteView bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = TEMP_FAILURE_RETRY(write(fd_, bytes.data(), bytes.size()));
      if (count < 0) throw_errno("write", path_);
      bytes = bytes.subspan(static_cast<std::size_t>(count));
      appended_ += count;
    }
    if (durable_) start_write_back();
  }

  // EINVAL means that the file system cannot sync this, as some cannot for folders.
  void sync() const {
    if (TEMP_FAILURE_RETRY(fsync(fd_)) != 0 && errno != EINVAL) throw_errno("sync", path_);
  }

  void sync_file_system() const {
    if (syncfs(fd_) != 0) throw_errno("sync", path_);
  }

  void close() override {
    if (fd_ < 0) return;
    if (durable_) sync();
    if (::close(std::exchange(fd_, -1)) != 0 && errno != EINTR) throw_errno("write", path_);
  }

 private:
  // It does not wait, and leaves errors to the final sync. A page that is half full stays behind.
  void start_write_back() {
    constexpr off_t kStep = 2 * kMiB;
    const off_t end = appended_ / kStep * kStep;
    if (end == written_back_) return;
    sync_file_range(fd_, written_back_, end - written_back_, SYNC_FILE_RANGE_WRITE);
    written_back_ = end;
  }

  std::string path_;
  int fd_;
  bool durable_;
  off_t appended_ = 0;
  off_t written_back_ = 0;
};

class LocalDisk final : public Disk {
 public:
  std::unique_ptr<File> open(const std::string& path, OpenMode mode) override {
    return std::make_unique<LocalFile>(path, mode);
  }
  void rename(const std::string& from, const std::string& to) override {
    const std::string action = fmt::format("rename {} to", quote_if_needed(from));
    if (std::rename(from.c_str(), to.c_str()) != 0) throw_errno(action, to);
  }
  void remove(const std::string& path) noexcept override { unlink(path.c_str()); }
};

}  // namespace

void File::read_exactly(std::uint64_t offset, MutableByteView into) const {
  if (read_at(offset, into) == into.size()) return;
  throw Error(ErrorCode::bad_data,
              fmt::format("{} is cut short: it has {} bytes, and {} are needed",
                          quote_if_needed(path()), size(), offset + into.size()));
}

std::size_t read_descriptor_at(int descriptor, std::uint64_t offset, MutableByteView into,
                               const std::string& path) {
  // pread refuses such an offset, which is past the end of any file.
  if (offset > std::numeric_limits<off_t>::max() - into.size()) return 0;
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t count = TEMP_FAILURE_RETRY(pread(
        descriptor, into.data() + done, into.size() - done, static_cast<off_t>(offset + done)));
    if (count < 0) throw_errno("read", path);
    if (count == 0) break;
    done += static_cast<std::size_t>(count);
  }
  return done;
}

Disk& local_disk() {
  static auto* const disk = new LocalDisk;  // A global Context may outlive any static.
  return *disk;
}

std::string read_file(const std::string& path, std::size_t limit) {
  return LocalFile(path, OpenMode::read).read_to_end(limit);
}

void write_file(const std::string& path, ByteView content) {
  LocalFile file(path, OpenMode::create);
  file.append(content);
  file.close();
}

void sync_folder(const std::string& path) { LocalFile(path, OpenMode::read).sync(); }

void sync_path_to(const std::string& folder) {
  const auto may = [](const std::string& path, int access) {
    return faccessat(AT_FDCWD, path.c_str(), access, AT_EACCESS) == 0;
  };
  const auto status_of = [](const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) throw_errno("examine", path);
    return status;
  };
  // The walk stops at a read-only folder or another device, where this user has made no name.
  struct stat below = status_of(folder);
  for (std::string path = folder + "/.."; may(path, W_OK); path += "/..") {
    const struct stat above = status_of(path);
    if (above.st_dev != below.st_dev || above.st_ino == below.st_ino) return;
    // A folder without read permission cannot be opened, so the whole file system is synced.
    if (!may(path, R_OK)) return LocalFile(folder, OpenMode::read).sync_file_system();
    sync_folder(path);
    below = above;
  }
}

}  // namespace faro
