#include "text/input_files.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <optional>
#include <set>

#include "faro/base/bytes.h"
#include "faro/base/disk.h"
#include "faro/base/error.h"
#include "faro/base/text.h"
#include "text/glob.h"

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

void list(const std::string& path, bool recursive, std::vector<Input>& inputs) {
  if (const std::optional<InputFile> file = examine(path)) {
    inputs.push_back({.files = {*file}});
    return;
  }
  Input input{.folder = path};
  std::vector<std::string> folders;
  for (const std::string& entry : entries_of(path)) {
    if (is_hidden(entry)) continue;
    if (const std::optional<InputFile> file = examine(entry)) {
      input.files.push_back(*file);
    } else if (recursive) {
      refuse_loop(entry);
      folders.push_back(entry);
    } else {
      refuse_input(entry, fmt::format("it is a folder inside a folder; to read all depths, use "
                                      "the glob FOLDER/** or set {}=true",
                                      kRecursiveInput.key));
    }
  }
  if (!input.files.empty() || folders.empty()) inputs.push_back(std::move(input));
  for (const std::string& folder : folders) list(folder, recursive, inputs);
}

void list_matches(const std::string& pattern, bool recursive, std::vector<Input>& inputs) {
  if (exists(pattern) || pattern.find_first_of("*?[{") == std::string::npos)
    return list(pattern, recursive, inputs);
  const std::vector<std::string> matches = expand_glob(pattern);
  if (matches.empty())
    refuse_input(pattern, "no file matches, and names that start with _ or . are skipped");
  const bool any_depth = pattern.find("**") != std::string::npos;
  recursive |= any_depth;
  // A folder that is read to all depths has the files of the matches inside it.
  const auto is_inside_a_match = [&](fs::path path) {
    while (path.has_relative_path() && !is_hidden(path)) {
      path = path.parent_path();
      if (std::ranges::binary_search(matches, path.empty() ? "." : path.string())) return true;
    }
    return false;
  };
  std::vector<Input> found;
  for (const std::string& match : matches) {
    if (!recursive || !is_inside_a_match(match)) list(match, recursive, found);
  }
  // A link such as `latest` leads to files that were found under their own names too.
  std::set<fs::path> seen;
  const auto is_repeat = [&](const InputFile& file) {
    return any_depth && !seen.insert(fs::canonical(file.path)).second;
  };
  for (Input& input : found) {
    if (std::erase_if(input.files, is_repeat) == 0 || !input.files.empty())
      inputs.push_back(std::move(input));
  }
}

std::string path_here(const std::string& text, const std::string& foreign_file_system) {
  std::string path = without_scheme(text);
  if (path == text && !foreign_file_system.empty()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("by spark.hadoop.fs.defaultFS, {} is on {}, which faro cannot reach; "
                            "for a file of this machine, write file:///PATH",
                            quote(text), quote_if_needed(foreign_file_system)));
  }
  if (path.empty() || (path.find("://") != std::string::npos && !exists(path))) {
    throw Error(ErrorCode::invalid_argument,
                quote(text) + " is no path on this machine, nor file:///PATH");
  }
  return path;
}

}  // namespace

std::string local_path(const std::string& text, const Conf& conf) {
  return path_here(text, foreign_file_system(conf));
}

std::vector<Input> list_inputs(const std::vector<std::string>& paths, const InputRules& rules) {
  std::vector<Input> inputs;
  for (const std::string& text : paths) {
    // A file's own name may have commas and brackets in it.
    const bool whole = exists(without_scheme(text));
    for (const std::string& piece : whole ? std::vector{text} : split_at_commas(text))
      list_matches(path_here(piece, rules.foreign_file_system), rules.recursive, inputs);
  }
  return inputs;
}

std::vector<InputFile> list_input_files(const std::vector<std::string>& paths,
                                        const InputRules& rules) {
  std::vector<InputFile> files;
  for (const Input& input : list_inputs(paths, rules))
    files.insert(files.end(), input.files.begin(), input.files.end());
  return files;
}

std::vector<FileSplit> split_files(const std::vector<InputFile>& files,
                                   std::uint64_t min_partitions, const InputRules& rules) {
  constexpr double kSlop = 1.1;
  std::uint64_t total = 0;
  for (const InputFile& file : files) total += file.size;
  const std::uint64_t size =
      std::max(rules.least_split, std::min(total / min_partitions, rules.block_size));

  std::vector<FileSplit> splits;
  for (const InputFile& file : files) {
    std::uint64_t start = 0;
    while (file.splittable &&
           static_cast<double>(file.size - start) / static_cast<double>(size) > kSlop) {
      splits.push_back({&file, start, size});
      start += size;
    }
    if (start < file.size || rules.keep_empty_files)
      splits.push_back({&file, start, file.size - start});
  }
  return splits;
}

}  // namespace faro
