#include "inspect/object_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "faro/base/text.h"
#include "faro/io/object_parts.h"
#include "inspect/format.h"
#include "inspect/locate.h"
#include "inspect/object_report.h"
#include "inspect/report.h"

namespace faro::cli {
namespace {

// As object_file does, it passes over _SUCCESS and the like.
bool is_marker(const std::filesystem::path& path) {
  const std::string name = path.filename();
  return name.starts_with('_') || name.starts_with('.');
}

std::vector<std::string> files_of(const Places& paths, const std::string& folder) {
  std::vector<std::string> files = paths.list(folder);
  std::erase_if(files,
                [&](const std::string& path) { return is_marker(path) || paths.is_folder(path); });
  return files;
}

/// Reads a file whose checksums hold, with the settings that it names.
class PartReader {
 public:
  PartReader(const Call& call, FileSystem& files, const std::string& path,
             const ObjectHeader& header)
      : registry_(call.registry), conf_(call.conf), files_(files), path_(path), header_(header) {
    for (const auto& [key, value] : header.settings) conf_.set(key, value, "the file");
  }

  std::uint64_t raw_bytes() const {
    FixedBudget budget(kRecordMemory, kRecordMemory);
    const std::unique_ptr<ByteSource> raw = open(budget);
    std::uint64_t size = 0;
    for (Buffer bytes; raw->read(bytes); bytes.clear()) size += bytes.size();
    return size;
  }

  std::uint64_t records(const Visitor& visit) const {
    const ParsedType type(header_.type);
    const Plan plan(Serializer(registry_, conf_, header_.serializer), type.type(), Layout::objects,
                    kRecordLimit);
    FixedBudget budget(kRecordMemory, kRecordMemory);
    return read_records(plan, *open(budget), budget, visit);
  }

 private:
  std::unique_ptr<ByteSource> open(MemoryBudget& budget) const {
    return open_object_stream(files_, path_, Codec(registry_, conf_, header_.codec), budget);
  }

  const Registry& registry_;
  Conf conf_;
  FileSystem& files_;
  const std::string& path_;
  const ObjectHeader& header_;
};

class ObjectInspection {
 public:
  ObjectInspection(const Call& call, const Places& paths)
      : call_(call), paths_(paths), prints_(call.has("--records") || call.has("--objects")) {}

  void add_folder(const std::string& folder) {
    Save& save = saves_.emplace_back(Save{folder});
    const std::vector<std::string> files = files_of(paths_, folder);
    for (const std::string& file : files) {
      if (const std::optional<ObjectHeader> header = header_of(file)) add(save, file, *header);
    }
    save.unopened = files.size() - save.parts.size();
    try {
      order_object_parts(folder, save.parts);
    } catch (const Error& error) {
      // A part that cannot be opened has been reported, and is not missing.
      if (save.unopened == 0) fault(error);
    }
  }

  void add_file(const std::string& path) {
    const std::optional<ObjectHeader> header = header_of(path);
    if (!header) return;
    const auto [place, is_new] = named_saves_.emplace(header->save, saves_.size());
    if (is_new) saves_.push_back({path});
    Save& save = saves_[place->second];
    if (save.parts.size() == 1)
      save.name = std::filesystem::path(paths_.of(path).absolute(path)).parent_path();
    add(save, path, *header);
  }

  void finish() {
    const char* gap = "";
    for (Save& save : saves_) {
      for (const ObjectPart& part : save.parts) examine(save, part);
      if (prints_ && !save.obstacle.empty()) say(save.obstacle);
      if (prints_ || save.parts.empty()) continue;
      fmt::print("{}", std::exchange(gap, "\n"));
      print_save(save, call_.has("--verbose"));
    }
    std::fflush(stdout);
    if (faults_ > 0) {
      throw Error(ErrorCode::bad_data, fmt::format("{} {} in the object files", faults_,
                                                   faults_ == 1 ? "fault" : "faults"));
    }
    if (prints_ && unread_ > 0) {
      throw Error(ErrorCode::unsupported,
                  fmt::format("the records of {} of the object files are not printed", unread_));
    }
  }

 private:
  static void add(Save& save, const std::string& path, const ObjectHeader& header) {
    if (save.parts.empty()) save.header = header;
    save.parts.push_back({path, header.save, header.part, header.parts});
  }

  std::optional<ObjectHeader> header_of(const std::string& path) {
    try {
      return read_object_header(paths_.of(path), path);
    } catch (const Error& error) {
      fault(error);
      return std::nullopt;
    }
  }

  void examine(Save& save, const ObjectPart& part) {
    PartFinding& finding = save.findings.emplace_back(PartFinding{part.index});
    FileSystem& files = paths_.of(part.path);
    ObjectHeader header;
    try {
      finding.stored_bytes = files.open(part.path)->status().size;
      header = read_object_header(files, part.path);
      finding.records = verify_object_file(files, part.path);
      finding.intact = true;
    } catch (const Error& error) {
      fault(error);
      return;
    }
    if (!decodes(save, part.path, header, finding) || !prints_) return;
    const std::string opening =
        call_.has("--objects") ? "{" : fmt::format(R"({{"partition":{},)", part.index);
    PartReader(call_, files, part.path, header).records(line_printer(opening));
  }

  bool decodes(Save& save, const std::string& path, const ObjectHeader& header,
               PartFinding& finding) {
    try {
      const PartReader reader(call_, paths_.of(path), path, header);
      finding.raw_bytes = reader.raw_bytes();
      const std::uint64_t records = reader.records({});
      if (records == finding.records) return true;
      throw Error(ErrorCode::bad_data,
                  fmt::format("it holds {} records, and says {}", records, *finding.records));
    } catch (const Error& error) {
      const Error placed = error.within(quote_if_needed(path));
      // The file's settings may name a plugin that is not loaded.
      const bool lacks_plugin = error.code() == ErrorCode::invalid_argument;
      if (!lacks_plugin && !is_faros_limit(error)) {
        fault(placed);
        return false;
      }
      ++unread_;
      if (save.obstacle.empty())
        save.obstacle = placed.what() + (lacks_plugin ? load_plugins() : "");
      return false;
    }
  }

  void fault(const Error& error) {
    ++faults_;
    say(error.what());
  }

  const Call& call_;
  const Places& paths_;
  bool prints_;
  std::vector<Save> saves_;
  std::map<std::uint64_t, std::size_t> named_saves_;  // Their places in `saves_`.
  std::size_t faults_ = 0;
  std::size_t unread_ = 0;
};

}  // namespace

bool holds_object_files(const Places& paths, const std::string& path) {
  const auto is_one = [&](const std::string& file) { return is_object_file(paths.of(file), file); };
  if (paths.is_remote(path)) paths.check_exists(path);
  if (!paths.is_folder(path)) return !is_shuffle_file(path) && is_one(path);
  const std::vector<std::string> files = files_of(paths, path);
  return std::ranges::none_of(files, is_shuffle_file) && std::ranges::any_of(files, is_one);
}

void inspect_object_files(const Call& call, const Places& paths) {
  ObjectInspection inspection(call, paths);
  for (const std::string& path : paths.resolve(call.given.at("PATH"))) {
    if (paths.is_folder(path)) {
      inspection.add_folder(path);
    } else if (!is_marker(path) || is_object_file(paths.of(path), path)) {
      inspection.add_file(path);
    }
  }
  inspection.finish();
}

}  // namespace faro::cli
