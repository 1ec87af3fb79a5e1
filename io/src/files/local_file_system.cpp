#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <set>

#include "faro/base/detail/byte_cursor.h"
#include "faro/base/detail/hex.h"
#include "faro/base/scratch.h"
#include "faro/base/text.h"
#include "faro/io/file_systems.h"
#include "faro/io/hadoop_settings.h"

namespace faro {
namespace {

namespace fs = std::filesystem;

void check(const std::error_code& error, std::string_view action, const std::string& path) {
  errno = error.value();
  if (error) throw_errno(action, path);
}

FileStatus status_of(const struct stat& status) {
  FileStatus::Kind kind = FileStatus::Kind::other;
  if (S_ISREG(status.st_mode)) kind = FileStatus::Kind::file;
  if (S_ISDIR(status.st_mode)) kind = FileStatus::Kind::folder;
  return {.kind = kind,
          .size = static_cast<std::uint64_t>(status.st_size),
          .identity = status.st_ino,
          .revision = static_cast<std::uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000 +
                      static_cast<std::uint64_t>(status.st_mtim.tv_nsec)};
}

void make_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  check(error, "create", path);
}

// A new folder lacks the permissions in Hadoop's own umask, but its user must be able to fill it.
void make_one_folder(const std::string& path, unsigned umask) {
  std::error_code error;
  const bool is_new = fs::create_directory(path, error);
  check(error, "create", path);
  if (is_new && umask != 0)
    fs::permissions(path, static_cast<fs::perms>(umask & 077), fs::perm_options::remove);
}

class LocalReadableFile final : public ReadableFile {
 public:
  // A pipe that has taken the file's name must not block the task.
  explicit LocalReadableFile(std::string path)
      : path_(std::move(path)),
        descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) throw_errno("open", path_);
  }
  LocalReadableFile(const LocalReadableFile&) = delete;
  LocalReadableFile& operator=(const LocalReadableFile&) = delete;
  ~LocalReadableFile() override { close(descriptor_); }

  FileStatus status() const override {
    struct stat status{};
    if (fstat(descriptor_, &status) != 0) throw_errno("examine", path_);
    return status_of(status);
  }
  std::size_t read_at(std::uint64_t offset, MutableByteView into) const override {
    return read_descriptor_at(descriptor_, offset, into, path_);
  }

 private:
  std::string path_;
  int descriptor_;
};

class LocalWritableFile final : public StagedFile {
 public:
  /// At `close` it gets the name `finished`, unless that is empty.
  LocalWritableFile(const std::string& path, OpenMode mode, std::string finished = {},
                    Bytes receipt = {})
      : file_(local_disk().open(path, mode)),
        finished_(std::move(finished)),
        receipt_(std::move(receipt)) {}

  void append(ByteView bytes) override { file_->append(bytes); }
  void close() override {
    file_->close();
    if (!finished_.empty()) local_disk().rename(file_->path(), finished_);
  }
  Bytes receipt() const override { return receipt_; }

 private:
  std::unique_ptr<File> file_;
  std::string finished_;
  Bytes receipt_;
};

/// Attempts write into a hidden folder beside the output. The commit moves the winners' files into
/// a folder inside that one, which it then renames. A receipt is a file's staged name and its final
/// one.
class RenamingCommitter final : public OutputCommitter {
 public:
  RenamingCommitter(std::string folder, const std::string& job, const Conf& conf)
      : given_(std::move(folder)),
        umask_(hadoop_umask(conf)),
        mode_(conf.flag(kOutputSync) ? OpenMode::durable : OpenMode::create) {
    while (given_.size() > 1 && given_.ends_with('/')) given_.pop_back();
    folder_ = fs::absolute(given_);
    staging_ = folder_.parent_path() / (".faro-output-" + job);
  }

  void set_up(IfExists if_exists) override {
    if_exists_ = if_exists;
    if (is_there() && fs::is_symlink(folder_)) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("the output {} is a link; name the folder that it leads to",
                              quote_if_needed(given_)));
    }
    make_folders(folder_.parent_path());
    make_one_folder(staging_, umask_);
  }

  std::unique_ptr<StagedFile> create(const std::string& name, AttemptId attempt) override {
    const std::string staged = fmt::format("attempt-{}-{}", attempt.value, random_hex(12));
    Buffer receipt;
    append_sized(receipt, staged);
    append_sized(receipt, name);
    return std::make_unique<LocalWritableFile>(staging_ + "/" + staged, mode_, "",
                                               to_bytes(receipt.view()));
  }

  void commit(std::span<const Bytes> receipts) override {
    const fs::path whole = staging_ + "/whole";
    make_one_folder(whole, umask_);
    std::vector<fs::path> names;
    for (const Bytes& receipt : receipts) {
      ByteCursor in(receipt, "a task's receipt is cut short");
      const std::string staged(in.sized());
      move_into(whole, staging_ + "/" + staged, names.emplace_back(in.sized()));
    }
    local_disk().open(whole / names.emplace_back("_SUCCESS"), mode_)->close();
    sync_folders(whole, names);
    // A plain rename could replace only an empty folder, made after this check.
    if (!is_there()) {
      local_disk().rename(whole, folder_);
    } else if (if_exists_ == IfExists::replace) {
      exchange(whole);
    } else {
      add_files(whole, names);
    }
    if (mode_ == OpenMode::durable) sync_path_to(folder_);
  }

  void clean_up() noexcept override { remove_while_in_use(staging_); }

 private:
  // Throws if it is, and must not be.
  bool is_there() const {
    struct stat status{};
    if (lstat(folder_.c_str(), &status) != 0) {
      if (errno != ENOENT) throw_errno("create", given_);
      return false;
    }
    if (if_exists_ != IfExists::refuse) return true;
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the output {} exists already; remove it or choose another folder",
                            quote_if_needed(given_)));
  }

  void move_into(fs::path folder, const std::string& from, const fs::path& name) const {
    for (const fs::path& step : name.parent_path()) make_one_folder(folder /= step, umask_);
    local_disk().rename(from, folder / name.filename());
  }

  void sync_folders(const fs::path& top, const std::vector<fs::path>& names) const {
    if (mode_ != OpenMode::durable) return;
    std::set<fs::path> folders{top};
    for (const fs::path& name : names) {
      fs::path folder = top;
      for (const fs::path& step : name.parent_path()) folders.insert(folder /= step);
    }
    for (const fs::path& folder : folders) sync_folder(folder);
  }

  // The old folder ends up inside the hidden one, and goes with it.
  void exchange(const std::string& whole) const {
    if (renameat2(AT_FDCWD, whole.c_str(), AT_FDCWD, folder_.c_str(), RENAME_EXCHANGE) == 0) return;
    if (errno != EINVAL) throw_errno("replace", given_);
    // Network file systems cannot exchange. If the process dies between the two renames, the old
    // folder must not be where it would be cleaned up.
    const std::string old = staging_ + ".old";
    local_disk().rename(folder_, old);
    try {
      local_disk().rename(whole, folder_);
    } catch (const Error&) {
      local_disk().rename(old, folder_);
      throw;
    }
    remove_while_in_use(old);
  }

  // The files appear one by one, `_SUCCESS` last. If one cannot be moved, the others go again.
  void add_files(const fs::path& whole, const std::vector<fs::path>& names) const {
    std::size_t moved = 0;
    try {
      for (; moved < names.size(); ++moved) move_into(folder_, whole / names[moved], names[moved]);
    } catch (const Error&) {
      while (moved > 0) local_disk().remove(folder_ / names[--moved]);
      throw;
    }
    sync_folders(folder_, names);
  }

  IfExists if_exists_ = IfExists::refuse;
  std::string given_;  // For messages.
  unsigned umask_;
  OpenMode mode_;
  fs::path folder_;
  std::string staging_;
};

class LocalFileSystem final : public FileSystem {
 public:
  explicit LocalFileSystem(Conf conf) : conf_(std::move(conf)) {}

  FileStatus stat(const std::string& path) override {
    struct stat status{};
    bool found = lstat(path.c_str(), &status) == 0;
    const bool is_link = found && S_ISLNK(status.st_mode);
    if (is_link) found = ::stat(path.c_str(), &status) == 0;
    if (!found && errno != ENOENT && errno != ENOTDIR) throw_errno("read", path);
    FileStatus result = found ? status_of(status) : FileStatus();
    result.is_link = is_link;
    return result;
  }

  std::vector<std::string> list(const std::string& folder) override {
    std::error_code error;
    std::vector<std::string> entries;
    for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator();
         next.increment(error))
      entries.push_back(next->path());
    check(error, "read", folder);
    return entries;
  }

  std::unique_ptr<ReadableFile> open(const std::string& path) override {
    return std::make_unique<LocalReadableFile>(path);
  }

  void make_folder(const std::string& path) override {
    make_folders(fs::absolute(path).parent_path());
    make_one_folder(path, hadoop_umask(conf_));
  }

  std::unique_ptr<WritableFile> create(const std::string& path, WriteMode mode) override {
    if (mode == WriteMode::plain)
      return std::make_unique<LocalWritableFile>(path, OpenMode::create);
    const std::string growing = path + ".inprogress";
    auto log = std::make_unique<LocalWritableFile>(growing, OpenMode::confidential, path);
    // As in Spark, whatever the umask: the History Server reads it through the group.
    chmod(growing.c_str(), 0660);
    return log;
  }

  void remove(const std::string& folder) noexcept override { remove_while_in_use(folder); }

  std::unique_ptr<OutputCommitter> committer(const std::string& folder,
                                             const std::string& job) override {
    return std::make_unique<RenamingCommitter>(folder, job, conf_);
  }

  std::string absolute(const std::string& path) override {
    // In an executor, these names would lead to that process's own streams.
    const bool stream = path == "/dev/stdin" || path.starts_with("/dev/fd/");
    return stream ? canonical(path) : fs::absolute(path).string();
  }

  std::string canonical(const std::string& path) override {
    std::error_code error;
    std::string real = fs::canonical(path, error);
    check(error, "read", path);
    return real;
  }

 private:
  Conf conf_;
};

}  // namespace

std::shared_ptr<FileSystem> make_local_file_system(const Conf& conf) {
  return std::make_shared<LocalFileSystem>(conf);
}

}  // namespace faro
