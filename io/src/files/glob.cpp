#include "files/glob.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "files/name_pattern.h"

namespace faro {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_glob(const std::string& pattern, std::string_view fault) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("the glob {} {}", quote_if_needed(pattern), fault));
}

std::string_view name_in(std::string_view path) { return path.substr(path.rfind('/') + 1); }

fs::path or_here(const fs::path& path) { return path.empty() ? "." : path; }

bool is_folder(FileSystem& files, const fs::path& path) {
  return files.stat(or_here(path)).kind == FileStatus::Kind::folder;
}

// The positions of the first opening brace, of its commas, and of its closing brace.
std::vector<std::size_t> first_alternatives(std::string_view pattern) {
  std::vector<std::size_t> marks;
  std::size_t depth = 0;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (c == '\\') ++i;
    if (c == '{') ++depth;
    if (depth == 1 && (c == '{' || c == ',' || c == '}')) marks.push_back(i);
    if (c == '}' && depth > 0 && --depth == 0) return marks;
  }
  return {};
}

std::vector<std::string> without_braces(const std::string& glob) {
  constexpr std::size_t kMostAlternatives = 100'000;
  std::vector<std::string> plain;
  for (std::vector<std::string> left{glob}; !left.empty();) {
    const std::string pattern = std::move(left.back());
    left.pop_back();
    const std::vector<std::size_t> marks = first_alternatives(pattern);
    if (marks.empty()) plain.push_back(pattern);
    for (std::size_t i = 1; i < marks.size(); ++i) {
      left.push_back(pattern.substr(0, marks.front()) +
                     pattern.substr(marks[i - 1] + 1, marks[i] - marks[i - 1] - 1) +
                     pattern.substr(marks.back() + 1));
    }
    if (plain.size() > kMostAlternatives)
      refuse_glob(glob, fmt::format("has more than {} alternatives", kMostAlternatives));
  }
  return plain;
}

// Adds what the names of a pattern match below `path`. An empty name is a slash at the end.
void match_below(FileSystem& files, const fs::path& path, std::span<const std::string> names,
                 std::vector<std::string>& matches) {
  if (names.empty() || names.front().empty()) {
    // A link to nothing matches, so that it is an error rather than a file that is skipped.
    const FileStatus status = files.stat(or_here(path));
    const bool found = names.empty() ? status.kind != FileStatus::Kind::missing || status.is_link
                                     : status.kind == FileStatus::Kind::folder;
    if (found && !is_hidden(files, path)) matches.push_back(or_here(path));
    return;
  }
  const NamePattern pattern(names.front());
  if (const auto name = pattern.literal())
    return match_below(files, path / *name, names.subspan(1), matches);
  if (!is_folder(files, path)) return;

  const bool any_depth = names.front() == "**" && names.size() > 1;
  if (any_depth) match_below(files, path, names.subspan(1), matches);
  for (const std::string& entry : entries_of(files, or_here(path))) {
    const std::string_view name = name_in(entry);
    if (!pattern.matches(name)) continue;
    if (names.size() == 1) {
      if (!is_hidden(files, entry)) matches.emplace_back(path.empty() ? name : entry);
    } else if (!any_depth) {
      match_below(files, path / name, names.subspan(1), matches);
    } else if (!is_hidden(files, entry) && is_folder(files, entry)) {
      refuse_loop(files, entry);
      match_below(files, path / name, names, matches);
    }
  }
}

}  // namespace

bool is_hidden(FileSystem& files, const std::string& path) {
  const std::string_view name = name_in(path);
  if (name.starts_with('_')) return name.find('=') == std::string::npos || !is_folder(files, path);
  return name.starts_with('.') && name != "." && name != "..";
}

std::vector<std::string> entries_of(FileSystem& files, const std::string& folder) {
  std::vector<std::string> entries = files.list(folder);
  std::ranges::sort(entries);
  return entries;
}

void refuse_loop(FileSystem& files, const std::string& folder) {
  if (!files.stat(folder).is_link) return;
  const std::string target = files.canonical(folder);
  // Only a local path can be a link, so this is no URL.
  const fs::path whole = fs::path(files.absolute(folder)).lexically_normal();
  for (fs::path above = whole.parent_path();; above = above.parent_path()) {
    if (files.canonical(above) == target) break;
    if (above == above.parent_path()) return;
  }
  throw Error(ErrorCode::io, fmt::format("cannot read {}: it is a link to a folder that it is in",
                                         quote_if_needed(folder)));
}

std::vector<std::string> expand_glob(FileSystem& files, const std::string& pattern) {
  std::vector<std::string> matches;
  for (const std::string& plain : without_braces(pattern)) {
    // The root of a URL has its scheme and authority.
    const std::size_t scheme = plain.find("://");
    const std::size_t slash = scheme != std::string::npos ? plain.find('/', scheme + 3) : 0;
    const bool rooted = slash < plain.size() && plain[slash] == '/';
    std::vector<std::string> names;
    for (const std::string name : fs::path(plain.substr(rooted ? slash : 0)).relative_path()) {
      if (name != "**" && name.find("**") != std::string::npos)
        refuse_glob(pattern, "must have ** alone between slashes, as in logs/**/*.txt");
      if (name != "**" || names.empty() || names.back() != name) names.push_back(name);
    }
    if (!plain.empty()) match_below(files, plain.substr(0, rooted ? slash + 1 : 0), names, matches);
  }
  // Several alternatives in braces may match one file.
  std::ranges::sort(matches);
  matches.erase(std::unique(matches.begin(), matches.end()), matches.end());
  return matches;
}

}  // namespace faro
