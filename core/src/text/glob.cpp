#include "text/glob.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "faro/base/error.h"
#include "faro/base/text.h"
#include "text/name_pattern.h"

namespace faro {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_glob(const std::string& pattern, std::string_view fault) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("the glob {} {}", quote_if_needed(pattern), fault));
}

std::string_view name_in(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// Whether the path is there. A folder that cannot be searched may hide a match, so it is an error.
bool is_found(const fs::file_status& status, const std::error_code& error, const fs::path& path) {
  if (status.type() == fs::file_type::not_found) return false;
  if (!error) return true;
  throw Error(ErrorCode::io,
              fmt::format("cannot read {}: {}", quote_if_needed(path.string()), error.message()));
}

fs::path or_here(const fs::path& path) { return path.empty() ? "." : path; }

bool is_folder(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(or_here(path), error);
  return is_found(status, error, path) && fs::is_directory(status);
}

// The places of the first brace that opens, of the commas that belong to it, and of its partner.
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
void match_below(const fs::path& path, std::span<const std::string> names,
                 std::vector<std::string>& matches) {
  if (names.empty() || names.front().empty()) {
    std::error_code error;
    const bool found =
        names.empty() ? is_found(fs::symlink_status(path, error), error, path) : is_folder(path);
    if (found && !is_hidden(path)) matches.push_back(or_here(path));
    return;
  }
  const NamePattern pattern(names.front());
  if (const auto name = pattern.literal())
    return match_below(path / *name, names.subspan(1), matches);
  if (!is_folder(path)) return;

  const bool any_depth = names.front() == "**" && names.size() > 1;
  if (any_depth) match_below(path, names.subspan(1), matches);
  for (const std::string& entry : entries_of(or_here(path))) {
    const std::string_view name = name_in(entry);
    if (!pattern.matches(name)) continue;
    if (names.size() == 1) {
      if (!is_hidden(entry)) matches.emplace_back(path.empty() ? name : entry);
    } else if (!any_depth) {
      match_below(path / name, names.subspan(1), matches);
    } else if (!is_hidden(entry) && is_folder(entry)) {
      refuse_loop(entry);
      match_below(path / name, names, matches);
    }
  }
}

}  // namespace

bool is_hidden(const std::string& path) {
  const std::string_view name = name_in(path);
  if (name.starts_with('_')) return name.find('=') == std::string::npos || !is_folder(path);
  return name.starts_with('.') && name != "." && name != "..";
}

std::vector<std::string> entries_of(const std::string& folder) {
  std::error_code error;
  std::vector<std::string> entries;
  for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator();
       next.increment(error))
    entries.push_back(next->path());
  if (error) {
    throw Error(ErrorCode::io,
                fmt::format("cannot read {}: {}", quote_if_needed(folder), error.message()));
  }
  std::ranges::sort(entries);
  return entries;
}

void refuse_loop(const std::string& folder) {
  std::error_code error;
  if (!fs::is_symlink(folder, error)) return;
  for (fs::path above = fs::absolute(folder).lexically_normal(); above.has_relative_path();) {
    above = above.parent_path();
    if (!fs::equivalent(above, folder, error)) continue;
    throw Error(ErrorCode::io, fmt::format("cannot read {}: it is a link to a folder that it is in",
                                           quote_if_needed(folder)));
  }
}

std::vector<std::string> expand_glob(const std::string& pattern) {
  std::vector<std::string> matches;
  for (const fs::path plain : without_braces(pattern)) {
    std::vector<std::string> names;
    for (const std::string name : plain.relative_path()) {
      if (name != "**" && name.find("**") != std::string::npos)
        refuse_glob(pattern, "must have ** alone between slashes, as in logs/**/*.txt");
      if (name != "**" || names.empty() || names.back() != name) names.push_back(name);
    }
    if (!plain.empty()) match_below(plain.root_path(), names, matches);
  }
  // Several alternatives in braces may match one file.
  std::ranges::sort(matches);
  matches.erase(std::unique(matches.begin(), matches.end()), matches.end());
  return matches;
}

}  // namespace faro
