#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "commands.h"
#include "compare/bandwidth.h"
#include "compare/report.h"
#include "compare/sections.h"
#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "faro/shuffle/manager.h"
#include "inspect/locate.h"
#include "inspect/recognise.h"
#include "streams.h"

namespace faro::cli {
namespace compare {
namespace {

constexpr Setting kCores{
    .key = "--cores", .kind = SettingKind::integer, .fallback = "1", .min = 1, .max = 1'000'000};
constexpr Setting kSampleSize{
    .key = "--sample", .kind = SettingKind::size, .fallback = "32m", .min = kMiB, .max = 4 * kGiB};

// With the time to read the sample, these stay well below half a minute.
constexpr double kSecondsForCodecs = 15;
constexpr double kSecondsForSerializers = 2;

void fail_for_faults(const CodecResults& codecs) {
  for (const CodecResult& row : codecs.rows) {
    if (row.fault.empty()) continue;
    throw Error(ErrorCode::failed,
                fmt::format("the codec {} failed its round trip: {}; try faro check-plugin",
                            row.choice.label(), row.fault));
  }
}

// A plain file has no codec, so the settings say which one its user has.
std::set<std::string> codecs_in_use(const Call& call, const Sample& sample) {
  if (sample.map_outputs > 0) return sample.codecs;
  if (!call.conf.flag(kShuffleCompress)) return {"none"};
  return {call.registry.find(ComponentKind::codec, call.conf, kCodec)->name};
}

void check_page(const Call& call, const Places& files) {
  if (!call.has("--html")) return;
  const std::string page = files.resolve(call.value("--html"));
  call.refuse_to_replace("--html", call.given.at("PATH"));
  if (is_shuffle_file(page) || std::ranges::count(files.resolve(call.given.at("PATH")), page) > 0) {
    wrong_call(
        fmt::format("--html names {}, which is input; give another file", quote_if_needed(page)));
  }
  if (!call.has("--force") && files.is_file(page)) refuse_existing_output(page);
}

void write_page(const Places& files, const std::string& path, const std::string& html) {
  if (!files.is_remote(path)) return write_file(path, as_bytes(html));
  OutputStream page(files, path, {}, true);
  page.write(as_bytes(html));
  page.commit();
}

void run(const Call& call) {
  call.registry.find(ComponentKind::codec, call.conf, kCodec);
  call.registry.find(ComponentKind::serializer, call.conf, kSerializer);
  call.conf.check(kShuffleCompress);
  const std::vector<std::string>& paths = call.given.at("PATH");
  const Link link{parse_bandwidth(call.has("--bandwidth") ? call.value("--bandwidth") : "1Gbit/s"),
                  static_cast<std::size_t>(call.number(kCores))};
  const auto budget = static_cast<std::size_t>(call.number(kSampleSize));
  const Places files(call.conf);
  check_page(call, files);
  const std::vector<Choice> choices = all_choices(call);

  const Sample sample = take_sample(call, paths, budget);
  // The time limit grows with the size of the sample.
  const double scale =
      static_cast<double>(budget) / static_cast<double>(Conf().number(kSampleSize));
  const CodecResults codecs =
      measure_codecs(call, choices, sample, kSecondsForCodecs * std::max(1.0, scale));
  const Advice advice = advise(codecs.rows, link, codecs_in_use(call, sample));
  const std::vector<SerializerResults> serializers =
      measure_serializers(call, sample, advice.best->choice.open(call), kSecondsForSerializers);
  const Report report{paths,       sample, codecs,
                      serializers, advice, codec_by_magic(call, sample.file_start)};

  if (call.has("--json")) {
    fmt::print("{}\n", to_json(report));
  } else {
    print_sections(sections_of(report));
  }
  std::fflush(stdout);
  // Again, since the file may have appeared while this measured.
  check_page(call, files);
  if (call.has("--html")) write_page(files, files.resolve(call.value("--html")), to_html(report));
  fail_for_faults(codecs);
}

}  // namespace
}  // namespace compare

Command compare_command() {
  return {
      .name = "compare",
      .summary = "Measure every codec on a file or on shuffle files, and advise which to set",
      .options = {{.name = "PATH",
                   .help = "Any file, or shuffle files and scratch folders of Spark's or faro's",
                   .required = true,
                   .many = true},
                  {.name = "--bandwidth",
                   .help = "Of the disk or network, such as 200MB/s; by default 1Gbit/s",
                   .value = "RATE"},
                  {.name = compare::kCores.key,
                   .help = "How many cores share that bandwidth; by default 1",
                   .value = "N"},
                  {.name = compare::kSampleSize.key,
                   .help = "How many raw bytes of a large input to measure; by default 32m",
                   .value = "SIZE"},
                  {.name = "--json", .help = "Print JSON in place of text"},
                  {.name = "--html", .help = "Also write a page with plots", .value = "FILE"},
                  {.name = "--force", .help = "Replace that page if it exists"}},
      .run = compare::run};
}

}  // namespace faro::cli
