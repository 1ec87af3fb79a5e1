#include "paths.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/io/stores.h"

namespace faro::cli {

std::string Places::resolve(const std::string& text) const {
  return scheme_of(text).empty() ? text : systems_.resolve(text);
}

std::vector<std::string> Places::resolve(std::vector<std::string> texts) const {
  for (std::string& text : texts) text = resolve(text);
  return texts;
}

FileStatus::Kind Places::kind_of(const std::string& path) const {
  try {
    return path == "-" ? FileStatus::Kind::other : of(path).stat(path).kind;
  } catch (const Error&) {
    if (is_remote(path)) throw;
    return FileStatus::Kind::other;
  }
}

void Places::check_exists(const std::string& path) const {
  if (!is_remote(path)) {
    if (path != "-" && access(path.c_str(), F_OK) != 0) throw_errno("open", path);
  } else if (kind_of(path) == FileStatus::Kind::missing) {
    throw Error(ErrorCode::io,
                fmt::format("cannot open {}: No such file or directory", quote_if_needed(path)));
  }
}

std::vector<std::string> Places::list(const std::string& folder) const {
  std::vector<std::string> paths = of(folder).list(folder);
  std::ranges::sort(paths);
  return paths;
}

void Places::fetch(const std::string& url, const std::string& to) const {
  const std::unique_ptr<ReadableFile> file = of(url).open(url);
  will_read(*file, {0, file->status().size});
  const std::unique_ptr<File> copy = local_disk().open(to, OpenMode::create);
  Bytes part(kMiB);
  for (std::uint64_t offset = 0; const std::size_t size = file->read_at(offset, part);
       offset += size)
    copy->append({part.data(), size});
  copy->close();
}

// It takes the files whose names have this start.
void Places::fetch_folder(const std::string& url, const std::string& to, const std::string& start,
                          bool nested) const {
  std::filesystem::create_directories(to);
  for (const std::string& entry : list(url)) {
    const std::string name = entry.substr(entry.rfind('/') + 1);
    if (is_folder(entry)) {
      if (nested) fetch_folder(entry, to + "/" + name, start, nested);
    } else if (name.starts_with(start)) {
      fetch(entry, to + "/" + name);
    }
  }
}

std::vector<std::string> Places::local_shuffles(std::vector<std::string> paths) {
  const ListingScope listing;
  for (std::string& path : paths) {
    if (!is_remote(path)) continue;
    check_exists(path);
    if (!scratch_) scratch_.emplace(conf_.list(kLocalDir));
    const std::string copy = scratch_->unique_path("copy");
    const std::size_t slash = path.rfind('/');
    const std::string name = is_folder(path) ? "" : path.substr(slash + 1);
    if (name.empty()) {
      fetch_folder(path, copy, "shuffle_", true);
    } else {
      fetch_folder(path.substr(0, slash), copy, name.substr(0, name.find('.')) + ".", false);
    }
    fmt::print(stderr, "faro: the shuffle files of {} are copied to {} meanwhile\n",
               quote_if_needed(path), quote_if_needed(copy));
    path = name.empty() ? copy : copy + "/" + name;
  }
  return paths;
}

}  // namespace faro::cli
