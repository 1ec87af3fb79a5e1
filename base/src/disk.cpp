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
    case OpenMode::create: return O_RDWR | O_CREAT | O_TRUNC;
    case OpenMode::append: return O_WRONLY | O_CREAT | O_APPEND;
    case OpenMode::read: break;
  }
  return O_RDONLY;
}

class LocalFile final : public File {
 public:
  LocalFile(std::string path, OpenMode mode)
      : path_(std::move(path)), fd_(::open(path_.c_str(), flags_of(mode) | O_CLOEXEC, 0666)) {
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
    // pread refuses such an offset, which is past the end of any file.
    if (offset > std::numeric_limits<off_t>::max() - into.size()) return 0;
    std::size_t done = 0;
    while (done < into.size()) {
      const ssize_t count = TEMP_FAILURE_RETRY(
          pread(fd_, into.data() + done, into.size() - done, static_cast<off_t>(offset + done)));
      if (count < 0) throw_errno("read", path_);
      if (count == 0) break;
      done += static_cast<std::size_t>(count);
    }
    return done;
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
    }
  }

  void close() override {
    if (fd_ < 0) return;
    if (::close(std::exchange(fd_, -1)) != 0 && errno != EINTR) throw_errno("write", path_);
  }

 private:
  std::string path_;
  int fd_;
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

Disk& local_disk() {
  static LocalDisk disk;
  return disk;
}

std::string read_file(const std::string& path, std::size_t limit) {
  return LocalFile(path, OpenMode::read).read_to_end(limit);
}

void write_file(const std::string& path, ByteView content) {
  LocalFile file(path, OpenMode::create);
  file.append(content);
  file.close();
}

}  // namespace faro
