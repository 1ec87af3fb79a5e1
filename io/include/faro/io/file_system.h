#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "faro/base/bytes.h"
#include "faro/shuffle/ids.h"

#pragma GCC visibility push(default)

namespace faro {

// All input, saved output, checkpoints and event logs go through a FileSystem. A path on the local
// one has no scheme, and one on any other is a whole URL. Every error names its path.

struct ByteRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

struct FileStatus {
  enum class Kind : std::uint8_t { missing, file, folder, other };

  Kind kind = Kind::missing;  ///< Of what a link leads to.
  bool is_link = false;
  std::uint64_t size = 0;
  /// Stays the same while the file is only appended to, as an inode's number does.
  std::uint64_t identity = 0;
  /// Changes with each write, as a time of modification or a hash of an ETag does.
  std::uint64_t revision = 0;
};

/// An open file. It belongs to one thread.
class ReadableFile {
 public:
  virtual ~ReadableFile() = default;

  /// As it is now, even if its path has come to name another file.
  virtual FileStatus status() const = 0;
  /// Fills `into`, or as much of it as the file has, and returns the number of bytes.
  virtual std::size_t read_at(std::uint64_t offset, MutableByteView into) const = 0;
};

/// A new file, which others may not see before `close`. It belongs to one thread at a time.
class WritableFile {
 public:
  virtual ~WritableFile() = default;

  virtual void append(ByteView bytes) = 0;
  /// Reports any error that was held back. The destructor reports none.
  virtual void close() = 0;
};

/// A file of a job's output, which stays unseen until its committer is given its receipt.
class StagedFile : public WritableFile {
 public:
  /// Valid after `close`. The task sends it to the driver.
  virtual Bytes receipt() const = 0;
};

/// What a commit does about a folder that is there.
enum class IfExists : std::uint8_t {
  refuse,
  add,      ///< The new files join the old ones, and need other names.
  replace,  ///< The old files stay until the new ones are all written.
};

/// Makes a folder of output appear whole or not at all, with the files of the winning attempts
/// only. A file system with renames stages them in a hidden folder, and an object store in uploads
/// that are not yet completed. The driver and each task make a committer of their own for the same
/// job.
class OutputCommitter {
 public:
  virtual ~OutputCommitter() = default;

  /// In the driver, first. Throws if it is to refuse a folder that exists.
  virtual void set_up(IfExists if_exists) = 0;
  /// In a task. Several attempts may create the same name, which may have folders in it.
  virtual std::unique_ptr<StagedFile> create(const std::string& name, AttemptId attempt) = 0;
  /// In the driver. Makes these files appear, and `_SUCCESS` no earlier than any of them.
  virtual void commit(std::span<const Bytes> receipts) = 0;
  /// In the driver, last, whether or not it has committed. Removes all that is still staged,
  /// although attempts may be running. It may be called from any thread.
  virtual void clean_up() noexcept = 0;
};

enum class WriteMode : std::uint8_t {
  plain,
  /// An event log: only for its user and group. Where a file can be seen while it grows, its name
  /// ends in `.inprogress` until it is closed.
  log,
};

/// A store of files. It need not be able to rename. It is shared between threads.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// Throws only if it cannot tell, as for a folder that may not be searched.
  virtual FileStatus stat(const std::string& path) = 0;
  /// The paths of all that is directly in a folder, in any order.
  virtual std::vector<std::string> list(const std::string& folder) = 0;
  virtual std::unique_ptr<ReadableFile> open(const std::string& path) = 0;
  /// The host names or addresses of the machines that hold these bytes, if some do.
  virtual std::vector<std::string> locations(const std::string& /*path*/, ByteRange) { return {}; }

  /// With any folders above it. A file system without folders does nothing.
  virtual void make_folder(const std::string& path) = 0;
  virtual std::unique_ptr<WritableFile> create(const std::string& path, WriteMode mode) = 0;
  /// Removes a folder with all that is in it, although others may still be writing there.
  virtual void remove(const std::string& folder) noexcept = 0;
  /// `job` is a random name, by which the committers of one job find each other's work.
  virtual std::unique_ptr<OutputCommitter> committer(const std::string& folder,
                                                     const std::string& job) = 0;

  /// A path that names the same file in another process.
  virtual std::string absolute(const std::string& path) { return path; }
  /// As `absolute`, with links resolved, so that each file has only one such path.
  virtual std::string canonical(const std::string& path) { return path; }
};

}  // namespace faro

#pragma GCC visibility pop
