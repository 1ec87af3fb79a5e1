#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "files/store.h"

namespace faro {

/// Hands each URL to the store of its scheme and authority, which it connects when first needed.
class PluginFileSystem final : public FileSystem {
 public:
  /// Without `plugins`, it loads those that `conf` leads to when it meets its first URL.
  explicit PluginFileSystem(Conf conf, std::optional<std::vector<FileSystemPlugin>> plugins = {})
      : conf_(std::move(conf)), plugins_(std::move(plugins)) {}

  /// Null for a file system of another kind.
  static PluginFileSystem* of(FileSystem& files) { return dynamic_cast<PluginFileSystem*>(&files); }

  bool serves(std::string_view scheme);
  /// Sorted, with aliases.
  std::vector<std::string> schemes();
  /// 0 if the store has no blocks.
  std::uint64_t block_size(const std::string& path) { return status_of(path).block_size; }
  bool has_exact_versions(const std::string& path) {
    return find(path).store->has_exact_versions();
  }
  /// Within a ListingScope, lists these folders all at once, for later calls to `list`.
  void list_ahead(std::span<const std::string> folders);
  /// The store need not ask for the status of a file that is expected to have this one.
  std::unique_ptr<ReadableFile> open_listed(const std::string& path, const FileStatus& listed);

  FileStatus stat(const std::string& path) override;
  std::vector<std::string> list(const std::string& folder) override;
  std::unique_ptr<ReadableFile> open(const std::string& path) override;
  std::vector<std::string> locations(const std::string& path, ByteRange range) override;
  void make_folder(const std::string& path) override;
  std::unique_ptr<WritableFile> create(const std::string& path, WriteMode mode) override;
  void remove(const std::string& folder) noexcept override;
  std::unique_ptr<OutputCommitter> committer(const std::string& folder,
                                             const std::string& job) override;
  std::string absolute(const std::string& path) override;
  std::string canonical(const std::string& path) override { return absolute(path); }

 private:
  struct Place {
    std::shared_ptr<Store> store;
    std::string url;  ///< In the form that the ABI promises.
  };

  Place find(const std::string& path);
  StoreStatus status_of(const std::string& path);
  /// The mutex is held.
  const FileSystemPlugin* plugin_for(std::string_view scheme);

  Conf conf_;
  std::mutex mutex_;
  std::optional<std::vector<FileSystemPlugin>> plugins_;
  std::map<std::string, std::shared_ptr<Store>> stores_;  // By scheme://authority.
};

}  // namespace faro
