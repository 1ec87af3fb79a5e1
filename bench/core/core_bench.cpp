#include <benchmark/benchmark.h>

#include <cstdint>
#include <set>
#include <vector>

#include "faro/faro.h"

namespace faro {
namespace {

constexpr std::size_t kTasks = 10'000;

void report_attempt(const Compute& compute, Sink& out) {
  compute.read(out);
  compute.result().append_le(compute.attempt().value);
}

// Spark's `parallelize(1 to 10000, 10000).count()`, but each partition says which task ran it.
void empty_tasks(benchmark::State& state, const char* master) {
  Context sc(Conf().set("spark.master", master));
  const std::vector<std::int32_t> numbers(kTasks);
  while (state.KeepRunning()) {
    const std::vector<Bytes> results = sc.run_job(sc.new_child(
        sc.parallelize(numbers, kTasks).node(), "empty", {function_id<report_attempt>()}));
    state.PauseTiming();
    std::set<std::uint64_t> attempts;
    for (const Bytes& result : results) attempts.insert(load_le<std::uint64_t>(result.data()));
    if (attempts.size() != kTasks) state.SkipWithError("not every partition had a task of its own");
    state.ResumeTiming();
  }
  state.SetItemsProcessed(state.iterations() * std::int64_t{kTasks});
}
BENCHMARK_CAPTURE(empty_tasks, threads, "local[2]")->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(empty_tasks, processes, "local-cluster[2,1,1024]")
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

void cached_count(benchmark::State& state, StorageLevel level) {
  constexpr std::int64_t kRecords = 10'000'000;
  Context sc(Conf().set("spark.master", "local[2]"));
  const auto cached = sc.parallelize(std::vector<std::int64_t>(kRecords, 1), 8).persist(level);
  const auto total = sc.accumulator();
  const auto weight = sc.broadcast(std::int64_t{2});
  cached.count();
  while (state.KeepRunning()) {
    cached
        .filter([=](std::int64_t number) {
          total += number * *weight;
          return false;
        })
        .count();
  }
  if (total.value() != 2 * kRecords * state.iterations()) state.SkipWithError("a wrong total");
  state.SetItemsProcessed(state.iterations() * kRecords);
}
BENCHMARK_CAPTURE(cached_count, memory_only, StorageLevel::memory_only)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cached_count, memory_only_ser, StorageLevel::memory_only_ser)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cached_count, disk_only, StorageLevel::disk_only)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace faro

int main(int argc, char** argv) {
  faro::serve_if_executor(argc, argv);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
