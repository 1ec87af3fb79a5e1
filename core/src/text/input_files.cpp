#include "text/input_files.h"

#include <fmt/core.h>
#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <optional>

#include "faro/base/bytes.h"
#include "faro/base/disk.h"
#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_input(const std::string& path, std::string_view reason) {
  throw Error(ErrorCode::io, fmt::format("cannot read {}: {}", quote_if_needed(path), reason));
}

bool exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

std::string without_scheme(const std::string& path) {
  for (const std::string_view start : {"file:///", "file://localhost/"}) {
    if (path.starts_with(start)) return path.substr(start.size() - 1);
  }
  return path.starts_with("file:/") && !path.starts_with("file://") ? path.substr(5) : path;
}

bool is_hidden(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('_') || (name.starts_with('.') && name != "." && name != "..");
}

// Commas inside braces belong to a glob.
std::vector<std::string> split_at_commas(const std::string& paths) {
  std::vector<std::string> pieces(1);
  int depth = 0;
  for (const char c : paths) {
    depth += static_cast<int>(c == '{') - static_cast<int>(c == '}');
    if (c == ',' && depth <= 0) {
      pieces.emplace_back();
    } else {
      pieces.back() += c;
    }
  }
  return pieces;
}

std::vector<std::string> expand(const std::string& pattern) {
  if (exists(pattern) || pattern.find_first_of("*?[{") == std::string::npos) return {pattern};
  glob_t found{};
  const auto stops = [](const char*, int error) {
    return error == ENOENT || error == ENOTDIR ? 0 : 1;
  };
  const int status = glob(pattern.c_str(), GLOB_BRACE | GLOB_NOSORT, stops, &found);
  std::vector<std::string> matches(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (status != 0 && status != GLOB_NOMATCH)
    refuse_input(pattern, "a folder in it cannot be listed");
  std::erase_if(matches, is_hidden);
  if (matches.empty()) refuse_input(pattern, "no file matches");
  // Several alternatives in braces may match one file.
  std::ranges::sort(matches);
  matches.erase(std::unique(matches.begin(), matches.end()), matches.end());
  return matches;
}

bool has_content(const std::string& path) {
  std::uint8_t byte = 0;
  return local_disk().open(path, OpenMode::read)->read_at(0, {&byte, 1}) > 0;
}

// Nothing for a folder.
std::optional<InputFile> examine(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw_errno("read", path);
  if (S_ISDIR(status.st_mode)) return std::nullopt;
  if (!S_ISREG(status.st_mode))
    refuse_input(path, "tasks cannot share a pipe or device; save it to a file first");
  if (is_hidden(path))
    refuse_input(path, "as in Spark, names that start with _ or . are skipped; rename it");
  if (status.st_size == 0 && has_content(path))
    refuse_input(path, "the system does not know its size; save it to a file first");
  // In an executor, these names would lead to that process's own streams.
  const bool stream = path == "/dev/stdin" || path.starts_with("/dev/fd/");
  return InputFile{stream ? fs::canonical(path) : fs::absolute(path),
                   static_cast<std::uint64_t>(status.st_size)};
}

Input list(const std::string& path) {
  if (const std::optional<InputFile> file = examine(path)) return {.files = {*file}};
  std::error_code error;
  std::vector<std::string> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    if (!is_hidden(entry.path())) entries.push_back(entry.path());
  }
  if (error) refuse_input(path, error.message());
  std::ranges::sort(entries);

  Input input{.folder = path};
  for (const std::string& entry : entries) {
    const std::optional<InputFile> file = examine(entry);
    if (!file)
      refuse_input(entry,
                   "it is a folder inside a folder; name it, or use a glob such as FOLDER/*/*");
    input.files.push_back(*file);
  }
  return input;
}

}  // namespace

std::string local_path(const std::string& text) {
  std::string path = without_scheme(text);
  if (path.empty() || (path.find("://") != std::string::npos && !exists(path))) {
    throw Error(ErrorCode::invalid_argument,
                quote(text) + " is no path on this machine, nor file:///PATH");
  }
  return path;
}

std::vector<Input> list_inputs(const std::vector<std::string>& paths) {
  std::vector<Input> inputs;
  for (const std::string& text : paths) {
    // A file's own name may have commas and brackets in it.
    const bool whole = exists(without_scheme(text));
    for (const std::string& piece : whole ? std::vector{text} : split_at_commas(text)) {
      for (const std::string& path : expand(local_path(piece))) inputs.push_back(list(path));
    }
  }
  return inputs;
}

std::vector<InputFile> list_input_files(const std::vector<std::string>& paths) {
  std::vector<InputFile> files;
  for (const Input& input : list_inputs(paths))
    files.insert(files.end(), input.files.begin(), input.files.end());
  return files;
}

std::vector<FileSplit> split_files(const std::vector<InputFile>& files,
                                   std::uint64_t min_partitions) {
  constexpr double kSlop = 1.1;
  std::uint64_t total = 0;
  for (const InputFile& file : files) total += file.size;
  const std::uint64_t size = std::clamp<std::uint64_t>(total / min_partitions, 1, 32 * kMiB);

  std::vector<FileSplit> splits;
  for (const InputFile& file : files) {
    std::uint64_t start = 0;
    while (file.splittable &&
           static_cast<double>(file.size - start) / static_cast<double>(size) > kSlop) {
      splits.push_back({file.path, start, size});
      start += size;
    }
    if (start < file.size) splits.push_back({file.path, start, file.size - start});
  }
  return splits;
}

}  // namespace faro
