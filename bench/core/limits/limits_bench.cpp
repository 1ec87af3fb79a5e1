// Sorts the yardstick's records with the faro command, under memory caps and into many partitions,
// and checks each result. The files go under TMPDIR, where the 10 GB case needs 30 GB.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <set>

#include "faro/base/scratch.h"
#include "faro/serde/hash.h"

namespace faro {
namespace {

namespace fs = std::filesystem;
constexpr std::size_t kLineSize = 100;

struct Usage {
  double seconds;
  double peak_megabytes;
};

// Runs a program of the build tree with at most 256 open files.
Usage run(const std::string& program, std::vector<std::string> words, const std::string& output) {
  words.insert(words.begin(), fs::canonical("/proc/self/exe").parent_path() / program);
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = fork();
  if (child == 0) {
    const rlimit files{256, 256};
    setrlimit(RLIMIT_NOFILE, &files);
    dup2(open(output.c_str(), O_WRONLY | O_CREAT, 0666), STDOUT_FILENO);
    execv(argv[0], argv.data());
    _exit(127);
  }
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child || status != 0)
    throw Error(ErrorCode::failed, program + " failed");
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
          static_cast<double>(usage.ru_maxrss) * 1024 / 1e6};
}

struct Digest {
  std::uint64_t sum = 0;  // Of the lines' hashes.
  bool sorted = true;
};

Digest digest(const std::set<std::string>& files) {
  Digest result;
  std::string previous;
  Bytes lines(10'000 * kLineSize);
  for (const std::string& path : files) {
    const auto file = local_disk().open(path, OpenMode::read);
    for (std::uint64_t offset = 0; const std::size_t size = file->read_at(offset, lines);
         offset += size) {
      for (std::size_t start = 0; start < size; start += kLineSize) {
        const std::string_view line = as_text(lines).substr(0, size).substr(start, kLineSize);
        result.sum += hash(line);
        result.sorted &= previous <= line;
        previous = line;
      }
    }
  }
  return result;
}

void sort(benchmark::State& state, int gigabytes, const char* memory, int partitions,
          const char* manager) {
  static const OwnedFolder folder(fs::temp_directory_path(), "faro-limits-");
  static std::map<int, std::uint64_t> sums;
  const std::string input = fmt::format("{}/records-{}", folder.path(), gigabytes);
  const std::string output = folder.path() + "/sorted";
  if (!sums.contains(gigabytes)) {
    run("generate", {"records", std::to_string(gigabytes), "1"}, input);
    sums[gigabytes] = digest({input}).sum;
    sync();
  }
  while (state.KeepRunning()) {
    const Usage usage =
        run("../../bin/faro",
            {"run", "sort", input, output, "--master", "local[2]", "--partitions",
             std::to_string(partitions), "--conf", fmt::format("spark.executor.memory={}", memory),
             "--conf", fmt::format("spark.shuffle.manager={}", manager), "--conf",
             "spark.local.dir=" + folder.path()},
            "/dev/null");
    std::set<std::string> parts;
    for (const auto& part : fs::directory_iterator(output)) parts.insert(part.path());
    const Digest result = digest(parts);
    fs::remove_all(output);
    if (!result.sorted || result.sum != sums[gigabytes]) state.SkipWithError("wrong result");
    state.SetIterationTime(usage.seconds);
    state.counters["peak_MB"] = usage.peak_megabytes;
    state.counters["s_per_GB"] = usage.seconds / gigabytes;
  }
}

void add(int gigabytes, const char* memory, int partitions, const char* manager) {
  const std::string name =
      fmt::format("{}GB/memory:{}/partitions:{}/{}", gigabytes, memory, partitions, manager);
  benchmark::RegisterBenchmark(name.c_str(), sort, gigabytes, memory, partitions, manager)
      ->UseManualTime()
      ->Iterations(1)
      ->Unit(benchmark::kSecond);
}

}  // namespace
}  // namespace faro

int main(int argc, char** argv) {
  faro::add(1, "128m", 2, "sort");
  faro::add(1, "2g", 2, "sort");
  for (const char* manager : {"sort", "hash"}) {
    for (const int partitions : {64, 10'000, 40'000}) faro::add(1, "1g", partitions, manager);
  }
  faro::add(10, "128m", 2, "sort");
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
