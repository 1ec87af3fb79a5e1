#pragma once

#include <map>
#include <mutex>

#include "faro/io/file_system.h"

namespace faro::test {

/// A file system in memory that, like S3, has no folders and cannot rename. An object appears when
/// it is closed, and an upload when it is completed.
class ObjectStore final : public FileSystem {
 public:
  void put(const std::string& path, std::string content);
  /// The paths of all objects, in their order.
  std::vector<std::string> paths() const;
  std::string get(const std::string& path) const;
  /// How many uploads are neither completed nor aborted.
  std::size_t open_uploads() const;

  FileStatus stat(const std::string& path) override;
  std::vector<std::string> list(const std::string& folder) override;
  std::unique_ptr<ReadableFile> open(const std::string& path) override;
  std::vector<std::string> locations(const std::string& path, ByteRange range) override;
  void make_folder(const std::string&) override {}
  std::unique_ptr<WritableFile> create(const std::string& path, WriteMode) override;
  void remove(const std::string& folder) noexcept override;
  std::unique_ptr<OutputCommitter> committer(const std::string& folder,
                                             const std::string& job) override;

 private:
  class Reader;
  class Writer;
  class Committer;
  struct Object {
    std::string content;
    std::uint64_t version = 0;
  };

  mutable std::recursive_mutex mutex_;
  std::map<std::string, Object> objects_;
  std::map<std::string, std::string> uploads_;  // By "JOB ATTEMPT NAME".
  std::uint64_t versions_ = 0;
};

}  // namespace faro::test
