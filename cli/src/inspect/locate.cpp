#include "inspect/locate.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <set>
#include <tuple>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "shuffle_";
constexpr std::array kSuffixes{"index",          "data",           "faro", "checksum.ADLER32",
                               "checksum.CRC32", "checksum.CRC32C"};

struct Found {
  std::string name;
  std::string folder;
  std::string suffix;

  std::string path() const { return fmt::format("{}/{}.{}", folder, name, suffix); }
  auto operator<=>(const Found&) const = default;
};

std::string parent_of(const std::string& folder) { return folder.substr(0, folder.rfind('/')); }

// Spark puts each file into a subfolder that is named after a hash of the file's whole name.
// It has a third digit if spark.diskStore.subDirectories is above 256.
bool is_hashed(const std::string& folder) {
  const std::string name = folder.substr(folder.rfind('/') + 1);
  return (name.size() == 2 || name.size() == 3) &&
         name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::optional<Found> classify(const fs::path& path) {
  const std::string name = path.filename();
  for (const std::string suffix : kSuffixes) {
    if (name.ends_with("." + suffix)) {
      return Found{name.substr(0, name.size() - suffix.size() - 1), path.parent_path(), suffix};
    }
  }
  return std::nullopt;
}

std::optional<OutputId> id_of(const std::string& name) {
  const std::vector<std::string> parts = split_list(name, '_');
  const auto read = [](const std::string& text, auto& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size();
  };
  OutputId id;
  const bool fits = name.starts_with(kPrefix) && parts.size() == 4 &&
                    read(parts[1], id.shuffle.value) && read(parts[2], id.attempt.value);
  return fits ? std::optional(id) : std::nullopt;
}

/// How far apart the files of one map may lie, if they are in hashed subfolders.
enum class Reach : std::uint8_t { anywhere, block_manager, folder };

// Takes files of one name. Those that have a suffix twice are not all of one map.
void group(const std::vector<Found>& files, Reach reach, std::vector<MapFiles>& outputs) {
  std::map<std::string, std::vector<Found>> places;
  for (const Found& file : files) {
    const bool alone = reach == Reach::folder || !is_hashed(file.folder);
    const std::string around = reach == Reach::anywhere ? "" : parent_of(file.folder) + "/";
    places[alone ? file.folder : around].push_back(file);
  }
  for (const auto& [place, together] : places) {
    const Found& first = together.front();
    MapFiles output{first.name, id_of(first.name),
                    place == first.folder ? place : parent_of(first.folder)};
    for (const Found& file : together) output.paths[file.suffix] = file.path();
    if (output.paths.size() == together.size()) {
      outputs.push_back(std::move(output));
    } else {
      group(together, reach == Reach::anywhere ? Reach::block_manager : Reach::folder, outputs);
    }
  }
}

std::vector<MapFiles> group(const std::set<Found>& files) {
  std::map<std::string, std::vector<Found>> by_name;
  for (const Found& file : files) by_name[file.name].push_back(file);
  std::vector<MapFiles> outputs;
  for (const auto& [name, namesakes] : by_name) group(namesakes, Reach::anywhere, outputs);
  if (outputs.size() == by_name.size()) {
    for (MapFiles& output : outputs) output.application.clear();
  }
  return outputs;
}

void add_folder(const fs::path& folder, std::set<Found>& files) {
  for (const auto& entry : fs::recursive_directory_iterator(fs::canonical(folder))) {
    const std::optional<Found> file = classify(entry.path());
    if (file && file->name.starts_with(kPrefix) && entry.is_regular_file()) files.insert(*file);
  }
}

void add_file(const fs::path& path, std::set<Found>& files) {
  const std::optional<Found> named =
      classify(fs::canonical(fs::absolute(path).parent_path()) / path.filename());
  if (!named || !fs::is_regular_file(path)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} is not a shuffle's .index, .data, .checksum.* or .faro file, an "
                            "object file or a folder; for a bare serializer stream, add --objects",
                            quote_if_needed(path.native())));
  }
  std::set<Found> nearby;
  const auto look_in = [&](const std::string& folder) {
    for (const char* suffix : kSuffixes) {
      const Found file{named->name, folder, suffix};
      std::error_code ignored;
      if (fs::is_regular_file(file.path(), ignored)) nearby.insert(file);
    }
  };
  look_in(named->folder);
  if (is_hashed(named->folder)) {
    for (const auto& entry : fs::directory_iterator(parent_of(named->folder) + "/")) {
      if (is_hashed(entry.path())) look_in(entry.path());
    }
  }
  for (MapFiles& output : group(nearby)) {
    if (!output.paths.contains(named->suffix) || output.paths[named->suffix] != named->path())
      continue;
    for (const auto& [suffix, file] : output.paths)
      files.insert({named->name, parent_of(file), suffix});
  }
}

}  // namespace

bool is_shuffle_file(const std::string& path) {
  const std::optional<Found> file = classify(fs::path(".") / path);
  if (!file) return false;
  const auto exists = [&](const char* suffix) {
    std::error_code ignored;
    return fs::is_regular_file(Found{file->name, file->folder, suffix}.path(), ignored);
  };
  return id_of(file->name) || (exists("data") && exists("index")) || exists("faro");
}

std::vector<MapFiles> locate_outputs(const std::vector<std::string>& paths) {
  std::set<Found> files;
  for (const std::string& path : paths) {
    try {
      fs::is_directory(fs::canonical(path)) ? add_folder(path, files) : add_file(path, files);
    } catch (const fs::filesystem_error& error) {
      throw Error(ErrorCode::io,
                  fmt::format("cannot read {}: {}", quote_if_needed(path), error.code().message()));
    }
  }
  if (files.empty()) {
    throw Error(ErrorCode::failed,
                fmt::format("there are no shuffle files in {}; Spark removes them at exit, and so "
                            "does faro unless spark.faro.scratch.keep is true",
                            quote_if_needed(join(paths))));
  }
  std::vector<MapFiles> outputs = group(files);
  std::ranges::stable_sort(outputs, {}, [](const MapFiles& output) {
    const OutputId id = output.id.value_or(OutputId());
    return std::tuple(std::string_view(output.application), id.shuffle.value, id.attempt.value);
  });
  return outputs;
}

}  // namespace faro::cli
