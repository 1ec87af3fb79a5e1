#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "faro/io/listed_file.h"
#include "faro/registry/file_system_plugins.h"

#pragma GCC visibility push(default)

/// The file systems that plugins bring. A store is one of them at one authority, such as a bucket.
namespace faro {

/// The file system of all URLs that these plugins serve.
std::shared_ptr<FileSystem> make_plugin_file_system(std::vector<FileSystemPlugin> plugins,
                                                    const Conf& conf);

/// What stands before `://` in a URL, or nothing.
std::string_view scheme_of(std::string_view path);

/// Says that a range will be read soon, from its start on, so that a store can fetch it ahead.
void will_read(const ReadableFile& file, ByteRange range);
/// Opens a file as it was listed, and says so of these ranges.
ListedFile open_to_read(FileSystem& files, const std::string& path, const FileVersion& listed,
                        std::span<const ByteRange> ranges);

/// While one lives, its thread asks a store about each path only once, and takes the status of a
/// file from the listing of its folder. A thousand files then cost one round trip, not thousands.
class ListingScope {
 public:
  ListingScope();
  ListingScope(const ListingScope&) = delete;
  ListingScope& operator=(const ListingScope&) = delete;
  ~ListingScope();

 private:
  bool outermost_;
};

}  // namespace faro

#pragma GCC visibility pop
