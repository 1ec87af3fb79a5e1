#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "faro/io/file_system.h"
#include "faro/registry/component.h"
#include "faro/registry/file_system_plugins.h"

namespace faro {

struct StoreStatus : FileStatus {
  std::uint64_t block_size = 0;
};

struct StoreEntry {
  std::string url;
  StoreStatus status;
};

/// A file that a plugin reads.
class StoreReader : public ReadableFile {
 public:
  virtual void will_read(ByteRange range) const = 0;
};

/// A plugin's table, connected to one authority. Its URLs are in the form that the ABI promises,
/// and its errors name them. It is shared between threads.
class Store : public std::enable_shared_from_this<Store> {
 public:
  Store(const FileSystemPlugin& plugin, const Conf& conf, std::string scheme,
        std::string authority);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  bool has_exact_versions() const { return (table_.flags & FARO_FILE_SYSTEM_EXACT_VERSIONS) != 0; }
  bool has_folders() const { return table_.make_folder != nullptr; }
  bool renames() const { return table_.rename != nullptr; }
  /// Throws if it can only be read.
  void check_writable(const std::string& url) const;

  StoreStatus stat(const std::string& url) const;
  std::vector<StoreEntry> list(const std::string& folder) const;
  /// The host names, and after them their racks, which start with a slash.
  std::vector<std::string> locate(const std::string& url, ByteRange range) const;
  std::string qualify(const std::string& url) const;
  /// `listed` may be null.
  std::unique_ptr<StoreReader> open(const std::string& url, const FileStatus* listed) const;

  /// It does nothing in a store without folders.
  void make_folder(const std::string& url) const;
  std::unique_ptr<StagedFile> create(const std::string& url, std::uint32_t flags) const;
  void remove(const std::string& url) const;
  /// For cleaning up, where the first error matters more.
  void try_to_remove(const std::string& url) const noexcept;
  void rename(const std::string& from, const std::string& to) const;
  void publish(const std::string& url, ByteView receipt) const;
  void discard(const std::string& folder, const std::string& mark) const;

 private:
  class Reader;
  class Writer;

  faro_file_system table_;
  Configured settings_;
  std::string scheme_;
  std::string authority_;
  std::vector<std::string> options_;
  std::vector<const char*> option_list_;
  faro_connection connection_{};
  void* state_ = nullptr;
  int process_;
};

/// The URL of a name in a folder.
std::string url_in(const std::string& folder, std::string_view name);
/// The folder that a URL is in. That of a root is the root.
std::string url_above(const std::string& url);

/// Calls `work` with each index below `count`, from several threads, since each call mostly waits
/// for a round trip. After a failure it starts no more, and throws that when all have ended.
void overlap(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace faro
