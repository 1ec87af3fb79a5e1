#include "faro/io/file_systems.h"

#include <fmt/core.h>

#include <filesystem>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/io/hadoop_settings.h"

namespace faro {
namespace {

std::string without_scheme(const std::string& path) {
  for (const std::string_view start : {"file:///", "file://localhost/"}) {
    if (path.starts_with(start)) return path.substr(start.size() - 1);
  }
  return path.starts_with("file:/") && !path.starts_with("file://") ? path.substr(5) : path;
}

}  // namespace

FileSystems::FileSystems(const Conf& conf, FileSystemsByScheme others)
    : local_(make_local_file_system(conf)), others_(std::move(others)), conf_(conf) {}

FileSystem* FileSystems::find(std::string_view url) const {
  const std::size_t end = url.find("://");
  const auto found =
      end != std::string_view::npos ? others_.find(url.substr(0, end)) : others_.end();
  return found != others_.end() ? found->second.get() : nullptr;
}

FileSystem& FileSystems::of(std::string_view path) const {
  FileSystem* other = find(path);
  return other != nullptr ? *other : *local_;
}

std::string FileSystems::resolve(const std::string& text) const {
  if (find(text) != nullptr) return text;
  std::string path = without_scheme(text);
  if (std::string usual = default_file_system(conf_); path == text && !usual.empty()) {
    if (find(usual) != nullptr && path.starts_with('/')) {
      if (usual.ends_with('/')) usual.pop_back();
      return usual + path;
    }
    throw Error(ErrorCode::invalid_argument,
                fmt::format("by spark.hadoop.fs.defaultFS, {} is on {}, {}; for a file of this "
                            "machine, write file:///PATH",
                            quote(text), quote_if_needed(usual),
                            find(usual) != nullptr ? "so it must start with /"
                                                   : "which faro cannot reach"));
  }
  // A local folder's name may end in a colon.
  std::error_code missing;
  if (path.empty() ||
      (path.find("://") != std::string::npos && !std::filesystem::exists(path, missing)))
    throw Error(ErrorCode::invalid_argument,
                quote(text) + " is no path on this machine, nor file:///PATH");
  return path;
}

bool FileSystems::exists(const std::string& text) const {
  try {
    const std::string path = resolve(text);
    return of(path).stat(path).kind != FileStatus::Kind::missing;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace faro
