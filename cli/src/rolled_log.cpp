#include "rolled_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::cli {
namespace {

std::pair<std::uint64_t, bool> place_in_log(const LogPart& part) {
  return {part.index, part.compact};
}

[[noreturn]] void refuse_log(const std::string& folder, const std::string& fault) {
  throw Error(ErrorCode::bad_data,
              fmt::format("the folder {} {}; to read some of its files, name them",
                          quote_if_needed(folder), fault));
}

}  // namespace

std::optional<LogPart> LogPart::of(const std::string& path) {
  constexpr std::string_view kStart = "events_";
  constexpr std::string_view kCompact = ".compact";
  const std::size_t name_start = path.rfind('/') + 1;
  std::string_view name = std::string_view(path).substr(name_start);
  if (!name.starts_with(kStart)) return std::nullopt;
  LogPart part{.compact = name.ends_with(kCompact), .path = path};
  if (part.compact) name.remove_suffix(kCompact.size());
  const char* end = name.data() + name.size();
  const auto number = std::from_chars(name.data() + kStart.size(), end, part.index);
  const std::string_view rest(number.ptr, end);
  if (number.ec != std::errc() || !rest.starts_with('_')) return std::nullopt;
  // Spark leaves no dot in an application's id.
  const std::size_t dot = rest.find('.');
  part.compressed = dot != std::string_view::npos;
  part.log = path.substr(0, name_start) + std::string(rest.substr(0, dot));
  return part;
}

std::vector<std::string> parts_of_log(const Places& paths, const std::string& folder) {
  std::vector<LogPart> parts;
  for (const std::string& path : paths.list(folder)) {
    if (auto part = LogPart::of(path)) parts.push_back(std::move(*part));
  }
  if (parts.empty()) refuse_log(folder, "is no rolled event log, since it has no events_N_* file");
  std::ranges::sort(parts, {}, place_in_log);

  std::size_t first = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].log != parts[0].log) refuse_log(folder, "has the logs of two applications");
    if (parts[i].compact) first = i;
  }
  std::vector<std::string> ordered;
  std::uint64_t next = parts[first].compact ? parts[first].index : 1;
  for (std::size_t i = first; i < parts.size(); ++i, ++next) {
    if (parts[i].index > next) refuse_log(folder, fmt::format("lacks part {} of its log", next));
    if (parts[i].index < next)
      refuse_log(folder, fmt::format("has part {} of its log twice", parts[i].index));
    ordered.push_back(parts[i].path);
  }
  return ordered;
}

void sort_log_parts(std::vector<std::string>& paths) {
  for (std::size_t start = 0; start < paths.size();) {
    std::vector<LogPart> run;
    for (std::size_t i = start; i < paths.size(); ++i) {
      std::optional<LogPart> part = LogPart::of(paths[i]);
      if (!part || (!run.empty() && part->log != run[0].log)) break;
      run.push_back(std::move(*part));
    }
    std::ranges::stable_sort(run, {}, place_in_log);
    for (std::size_t i = 1; i < run.size(); ++i) {
      if (run[i].index != run[i - 1].index && !run[i].compact) continue;
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("{} repeats the events of {}; leave one out, or name their folder",
                              quote_if_needed(run[i].path), quote_if_needed(run[i - 1].path)));
    }
    for (const LogPart& part : run) paths[start++] = part.path;
    if (run.empty()) ++start;
  }
}

}  // namespace faro::cli
