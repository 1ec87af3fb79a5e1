#include "streams.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <tuple>
#include <utility>

#include "faro/base/disk.h"
#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/io/stores.h"

namespace faro::cli {
namespace {

namespace fs = std::filesystem;

// The file that becomes the output on commit. It is global for the signal handler.
std::array<char, PATH_MAX> draft{};

void remove_draft_on_signals() {
  for (const int number : {SIGHUP, SIGINT, SIGTERM, SIGXFSZ}) {
    const auto before = std::signal(number, [](int caught) {
      unlink(draft.data());
      std::signal(caught, SIG_DFL);
      std::raise(caught);
    });
    if (before == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

// The regular file that `path` leads to, which need not exist, or nothing if it is of another kind.
std::string replaceable_file(fs::path path) {
  std::error_code error;
  const fs::file_type type = fs::status(path, error).type();
  if (type != fs::file_type::regular && type != fs::file_type::not_found) return {};
  while (fs::is_symlink(path, error)) {
    const fs::path folder = fs::canonical(fs::absolute(path).parent_path());
    // Such a link, as /dev/stdout leads to, stands for a file that the caller has open.
    if (folder.string().starts_with("/proc/")) return {};
    path = folder / fs::read_symlink(path);
  }
  return path;
}

bool is_file(const struct stat& status, const std::string& input) {
  struct stat other{};
  const int failed = input == "-" ? fstat(STDIN_FILENO, &other) : stat(input.c_str(), &other);
  return S_ISREG(status.st_mode) && failed == 0 && status.st_dev == other.st_dev &&
         status.st_ino == other.st_ino;
}

mode_t mode_of_new_files() {
  const mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

}  // namespace

InputStream::InputStream(const Places& paths, const std::string& path)
    : name_(path == "-" ? "stdin" : path) {
  if (paths.is_remote(path)) {
    remote_ = paths.of(path).open(path);
    will_read(*remote_, {0, remote_->status().size});
    return;
  }
  file_ = Descriptor(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY));
  if (!file_) throw_errno("open", name_);
}

bool InputStream::read(Buffer& into, std::size_t limit) {
  if (remote_) {
    const std::size_t size = remote_->read_at(offset_, {into.room(limit), limit});
    into.commit(size);
    offset_ += size;
    return size > 0;
  }
  const ssize_t count = TEMP_FAILURE_RETRY(::read(file_.get(), into.room(limit), limit));
  if (count < 0) throw_errno("read", name_);
  into.commit(static_cast<std::size_t>(count));
  return count > 0;
}

void refuse_existing_output(const std::string& path) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("the output {} exists already; give --force to replace it",
                          quote_if_needed(path)));
}

OutputStream::OutputStream(const Places& paths, const std::string& path,
                           std::span<const std::string> inputs, bool force)
    : name_(path == "-" ? "stdout" : path) {
  if (paths.is_remote(path)) {
    const FileStatus::Kind kind = paths.of(path).stat(path).kind;
    if (kind == FileStatus::Kind::folder)
      throw Error(ErrorCode::io,
                  fmt::format("cannot write {}: Is a directory", quote_if_needed(path)));
    if (kind != FileStatus::Kind::missing && !force) refuse_existing_output(name_);
    remote_ = paths.of(path).create(path, WriteMode::plain);
    return;
  }
  if (path != "-") target_ = replaceable_file(path);
  struct stat status{};
  if (!target_.empty()) {
    const bool exists = stat(target_.c_str(), &status) == 0;
    if (exists && !force) refuse_existing_output(name_);
    if (exists && access(target_.c_str(), W_OK) != 0) throw_errno("write", name_);
    replaces_ = exists;
    open_draft();
    // Failures are ignored, because some file systems have no owners or modes.
    if (exists) std::ignore = fchown(file_.get(), status.st_uid, status.st_gid);
    fchmod(file_.get(), exists ? status.st_mode & ACCESSPERMS : mode_of_new_files());
    return;
  }
  file_ = Descriptor(path == "-" ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_APPEND));
  if (!file_) throw_errno("write", name_);
  const auto is_output = [&](const std::string& input) { return is_file(status, input); };
  if (fstat(file_.get(), &status) == 0 && std::ranges::any_of(inputs, is_output)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} leads to the input; to replace a file, name it as OUT with --force",
                            quote_if_needed(name_)));
  }
}

void OutputStream::open_draft() {
  const std::string pattern = fs::path(target_).parent_path() / ".faro-XXXXXX";
  draft[pattern.copy(draft.data(), draft.size() - 1)] = '\0';
  remove_draft_on_signals();
  file_ = Descriptor(mkstemp(draft.data()));
  if (!file_) throw_errno("create", name_);
}

OutputStream::~OutputStream() {
  if (!target_.empty()) unlink(draft.data());
}

void OutputStream::write(ByteView bytes) {
  if (remote_) return remote_->append(bytes);
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(file_.get(), bytes.data(), bytes.size()));
    if (count < 0) throw_errno("write", name_);
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

void OutputStream::commit() {
  if (remote_) return remote_->close();
  // The old file is about to go, and may be the only other copy of the data.
  if (replaces_ && fsync(file_.get()) != 0) throw_errno("write", name_);
  if (close(file_.release()) != 0) throw_errno("write", name_);
  if (target_.empty()) return;
  // Another process may have made the file meanwhile. NFS lacks this flag.
  if (replaces_ ||
      renameat2(AT_FDCWD, draft.data(), AT_FDCWD, target_.c_str(), RENAME_NOREPLACE) != 0) {
    if (!replaces_ && access(target_.c_str(), F_OK) == 0) refuse_existing_output(name_);
    local_disk().rename(draft.data(), target_);
  }
  target_.clear();
}

}  // namespace faro::cli
