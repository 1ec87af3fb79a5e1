// Reading Parquet into structs on one core: five columns, of which one is a string.

#include <benchmark/benchmark.h>
#include <faro/sql.h>

#include "faro/base/scratch.h"

namespace {

constexpr std::int64_t kRows = 10'000'000;

struct Flight {
  std::int64_t id = 0;
  std::string origin;
  std::int32_t delay = 0;
  double distance = 0;
  std::chrono::sys_days day;
};
FARO_RECORD(Flight, "bench.Flight", id, origin, delay, distance, day);

void parquet_into_structs(benchmark::State& state) {
  faro::Conf conf;
  conf.set("spark.master", "local[1]");
  conf.set("spark.faro.sql.dialect", "duckdb");
  faro::Context sc(conf);
  const faro::Scratch scratch(conf.list(faro::kLocalDir));
  const std::string folder = scratch.folder(0) + "/flights";
  const faro::sql::Session spark(sc);
  spark.range(kRows)
      .select_expr("id", "'airport ' || hash(id) % 500 AS origin",
                   "(hash(id, 1) % 300)::INT AS delay", "hash(id, 2) % 100000 / 10 AS distance",
                   "DATE '2020-01-01' + (id // 10000)::INT AS day")
      .write()
      .parquet(folder);

  for ([[maybe_unused]] auto round : state) {
    const auto flights = spark.read().parquet(folder).as<Flight>().rdd();
    const auto named =
        flights.map([](const Flight& flight) { return flight.origin.empty() ? 0 : 1; }).sum();
    if (named != kRows) state.SkipWithError("rows are missing");
  }
  state.SetItemsProcessed(state.iterations() * kRows);
}
BENCHMARK(parquet_into_structs)
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime()
    ->MeasureProcessCPUTime();

}  // namespace
