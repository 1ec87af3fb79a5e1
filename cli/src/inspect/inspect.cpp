#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "commands.h"
#include "faro/base/scratch.h"
#include "faro/base/text.h"
#include "faro/io/stores.h"
#include "faro/shuffle/manager.h"
#include "inspect/examination.h"
#include "inspect/object_files.h"
#include "inspect/recognise.h"
#include "streams.h"

namespace faro::cli {
namespace {

constexpr std::string_view kAssumedKryo =
    "the Kryo settings that were not given are taken to be Spark's defaults, and these values "
    "depend on them; --properties-file gives all of the writer's";

[[noreturn]] void wrong_options(const std::string& message) {
  wrong_call(message + "; see faro inspect --help");
}

// A pipe or a URL is copied to a file without a name, since it is read twice.
Extent open_stream(const Call& call, const Places& paths, const std::string& path) {
  struct stat status{};
  std::shared_ptr<File> file;
  if (path != "-" && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
    file = local_disk().open(path, OpenMode::read);
  } else {
    if (S_ISDIR(status.st_mode)) wrong_options("--objects takes a file, not a folder");
    InputStream input(paths, path);
    file = local_disk().open(Scratch(call.conf.list(kLocalDir)).unique_path("stream"),
                             OpenMode::create);
    for (Buffer bytes; input.read(bytes, kMiB); bytes.clear()) file->append(bytes.view());
  }
  return {file, 0, file->size()};
}

void print_objects(const Call& call, const Places& paths, const std::string& path) {
  const Extent stream = open_stream(call, paths, path);
  const Opener open = [&] { return Extent(stream); };
  std::optional<Format> format;
  try {
    format = format_of_objects(call, stream);
    // Bytes that are damaged or misread may give a few records before they give an error.
    format->read(stream);
    if (assumes_kryo_settings(*format) &&
        confirm_kryo_reading(call, format->reading_of({open}, true))) {
      say(kAssumedKryo);
    }
    format->read(stream, line_printer("{"));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_data && !is_faros_limit(error)) throw;
    const bool advises = format && assumes_kryo_settings(*format) && !format->decodes(stream);
    throw Error(
        error.code(),
        fmt::format("{}: {}{}", quote_if_needed(path == "-" ? "stdin" : path), error.what(),
                    advises ? kryo_advice(call, error, format->reading_of({open}, false)) : ""));
  }
}

class Inspection {
 public:
  explicit Inspection(const Call& call) : call_(call) {}

  void add(const MapFiles& files) {
    ++outputs_;
    std::optional<MapOutput> output;
    try {
      output.emplace(files);
    } catch (const Error& error) {
      fail({error.what()});
      return;
    }
    const Examination examination(call_, *output);
    if (call_.has("--records")) {
      warn_once(files, *output, examination);
      examination.print_records();
    } else {
      examination.add_to(reports_[key_of(files, *output)]);
    }
    if (!examination.faults().empty()) fail(examination.faults());
  }

  void finish() const {
    const char* gap = "";
    for (const auto& [key, report] : reports_) {
      const auto& [application, shuffle, renamed, partitions] = key;
      fmt::print("{}{}{}\n", std::exchange(gap, "\n"),
                 renamed.empty() ? fmt::format("shuffle {}", shuffle) : quote_if_needed(renamed),
                 application.empty() ? "" : " in " + quote_if_needed(application));
      report.print(call_.has("--verbose"));
    }
    std::fflush(stdout);
    if (failed_ > 0) {
      throw Error(ErrorCode::bad_data,
                  fmt::format("faults in {} of {} map outputs", failed_, outputs_));
    }
    if (unread_ > 0) {
      throw Error(
          ErrorCode::unsupported,
          fmt::format("the records of {} of {} map outputs are not printed", unread_, outputs_));
    }
  }

 private:
  using Key = std::tuple<std::string, std::uint32_t, std::string, std::uint32_t>;

  static Key key_of(const MapFiles& files, const MapOutput& output) {
    return {files.application, files.id ? files.id->shuffle.value : 0, files.id ? "" : files.name,
            output.partitions()};
  }

  void warn_once(const MapFiles& files, const MapOutput& output, const Examination& examination) {
    if (output.blocks().empty() || !examination.faults().empty()) return;
    if (!examination.obstacle().empty()) {
      ++unread_;
      if (unread_shuffles_.insert(key_of(files, output)).second) say(examination.obstacle());
      return;
    }
    if (output.checksum_names().empty() && !std::exchange(warned_of_checksums_, true)) {
      say("there is no checksum file, so a changed byte can go unnoticed");
    }
    if (examination.assumes_defaults() && !std::exchange(warned_of_kryo_, true)) {
      say(kAssumedKryo);
    }
  }

  void fail(const std::vector<std::string>& faults) {
    constexpr std::size_t kFew = 5;
    ++failed_;
    const std::size_t shown =
        call_.has("--verbose") ? faults.size() : std::min(faults.size(), kFew);
    for (std::size_t i = 0; i < shown; ++i) say(faults[i]);
    if (shown < faults.size())
      say(fmt::format("and {} more; --verbose lists all", faults.size() - shown));
  }

  const Call& call_;
  std::map<Key, ShuffleReport> reports_;
  std::set<Key> unread_shuffles_;
  std::size_t outputs_ = 0;
  std::size_t failed_ = 0;
  std::size_t unread_ = 0;
  bool warned_of_checksums_ = false;
  bool warned_of_kryo_ = false;
};

std::vector<MapFiles> chosen_outputs(const Call& call, const std::vector<std::string>& paths) {
  constexpr Setting kId{.key = "--shuffle", .kind = SettingKind::integer, .max = UINT32_MAX};
  if (!call.has(kId.key)) return locate_outputs(paths);
  const std::int64_t id = call.number(kId);
  std::vector<MapFiles> outputs = locate_outputs(paths);
  std::erase_if(outputs,
                [&](const MapFiles& each) { return !each.id || each.id->shuffle.value != id; });
  if (outputs.empty())
    throw Error(ErrorCode::failed, fmt::format("there are no files of shuffle {}", id));
  return outputs;
}

void inspect(const Call& call) {
  call.registry.find(ComponentKind::codec, call.conf, kCodec);
  call.registry.find(ComponentKind::serializer, call.conf, kSerializer);
  call.conf.check(kShuffleCompress);
  const ListingScope listing;
  Places paths(call.conf);
  const std::vector<std::string> named = paths.resolve(call.given.at("PATH"));
  const bool for_shuffles = call.has("--shuffle") || call.has("--dataframe");
  if (call.has("--objects") && (call.has("--records") || for_shuffles || named.size() > 1)) {
    wrong_options("--objects takes one file, and none of --records, --shuffle and --dataframe");
  }
  if (std::ranges::any_of(
          named, [&](const std::string& path) { return holds_object_files(paths, path); })) {
    if (for_shuffles) wrong_options("--shuffle and --dataframe are not for object files");
    inspect_object_files(call, paths);
    return;
  }
  if (call.has("--objects")) {
    print_objects(call, paths, named.front());
    return;
  }
  Inspection inspection(call);
  for (const MapFiles& files : chosen_outputs(call, paths.local_shuffles(named)))
    inspection.add(files);
  inspection.finish();
}

}  // namespace

Command inspect_command() {
  return {
      .name = "inspect",
      .summary = "Describe and verify shuffle files or faro's object files, or print their records",
      .options =
          {{.name = "PATH",
            .help =
                "A shuffle's .index, .data, .checksum.* or .faro file, an object file, or folders",
            .required = true,
            .many = true},
           {.name = "--records", .help = "Print the records as lines of JSON"},
           {.name = "--objects",
            .help = "Print a bare serializer stream as lines of JSON; - is stdin"},
           {.name = "--shuffle", .help = "Look only at this shuffle", .value = "ID"},
           {.name = "--dataframe", .help = "Take the shuffles for a DataFrame's"},
           {.name = "--verbose", .help = "List every partition and every fault"}},
      .run = inspect};
}

}  // namespace faro::cli
