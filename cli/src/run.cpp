#include "faro/core/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "commands.h"
#include "deploy_mode.h"
#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "jobs/jobs.h"

namespace faro::cli {
namespace {

struct Job {
  std::string_view name;
  void (*run)(Context&, const JobArguments&);
  std::size_t inputs = 1;  // A job with one takes any number of paths as that one.
};

constexpr auto kJobs = std::to_array<Job>({
    {"lines", lines},
    {"wordcount", wordcount},
    {"sort", sort},
    {"sum", sum},
    {"join", inner_join, 2},
    {"pagerank", pagerank},
});

const Job& find_job(const std::string& name) {
  std::vector<std::string> names;
  for (const Job& job : kJobs) {
    if (equal_ignoring_case(job.name, name)) return job;
    names.emplace_back(job.name);
  }
  wrong_call(fmt::format("{} is no job; choose one of {}", quote(name), join(names)));
}

std::size_t count_option(const Call& call, std::string_view option) {
  if (!call.has(option)) return 0;
  const Setting count{
      .key = option, .kind = SettingKind::integer, .min = 1, .max = kMaxShufflePartitions};
  return static_cast<std::size_t>(call.number(count));
}

bool holds_earlier_metrics(const std::string& path) {
  Bytes bytes(64);
  bytes.resize(local_disk().open(path, OpenMode::read)->read_at(0, bytes));
  const std::string_view start = as_text(bytes);
  return start.starts_with(R"({"seconds":)") && start.find(R"(,"metrics":{)") != start.npos;
}

// An empty file has nothing to lose, and a terminal or a pipe is not replaced.
void refuse_to_replace_with_metrics(const std::string& path) {
  std::error_code missing;
  const std::uintmax_t size = std::filesystem::file_size(path, missing);
  if (missing || size == 0 || holds_earlier_metrics(path)) return;
  wrong_call(fmt::format("{} exists and holds no metrics; give --force to replace it",
                         quote_if_needed(path)));
}

void run_job(const Call& call) {
  const Job& job = find_job(call.value("JOB"));
  std::vector<std::string> paths = call.given.at("PATHS");
  if (paths.size() <= job.inputs || (job.inputs > 1 && paths.size() != job.inputs + 1)) {
    wrong_call(fmt::format("{} takes {} and then the output folder", job.name,
                           job.inputs > 1 ? "two inputs" : "its input"));
  }
  if (std::ranges::find(paths, "-") != paths.end()) {
    wrong_call("a job reads files and writes a folder, so - cannot stand for stdin or stdout");
  }
  call.refuse_to_replace("--metrics", paths);
  JobArguments arguments{.output = paths.back(),
                         .partitions = count_option(call, "--partitions"),
                         .min_partitions = count_option(call, "--min-partitions")};
  paths.pop_back();
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (i < job.inputs) arguments.inputs.emplace_back();
    arguments.inputs.back().push_back(paths[i]);
  }

  Conf conf = call.conf;
  if (call.has("--master")) conf.set(kMaster.key, call.value("--master"), "--master");
  if (call.has("--metrics")) conf.set(kMetricsFile.key, call.value("--metrics"), "--metrics");
  if (!call.has("--force")) refuse_to_replace_with_metrics(conf.text(kMetricsFile));
  run_driver(conf, {.registry = call.registry}, [&](Context& sc) { job.run(sc, arguments); });
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .summary = "Run a job on text files, and write part files into a new folder",
          .options = {{.name = "JOB",
                       .help = "lines, wordcount, sort, sum, join or pagerank",
                       .required = true},
                      {.name = "PATHS",
                       .help = "Input files, folders or globs, and then the output folder",
                       .required = true,
                       .many = true},
                      kMasterOption,
                      kDeployModeOption,
                      {.name = "--partitions",
                       .help = "Partitions after a shuffle; by default as many as before",
                       .value = "N"},
                      {.name = "--min-partitions",
                       .help = "Cut the input into at least this many",
                       .value = "N"},
                      {.name = "--metrics",
                       .help = "Write the metrics of stages and tasks as JSON",
                       .value = "FILE"},
                      {.name = "--force", .help = "Let the metrics replace any file"}},
          .run = run_job};
}

}  // namespace faro::cli
