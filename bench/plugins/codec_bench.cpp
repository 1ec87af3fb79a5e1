// Every loaded codec on the blocks that a shuffle gives it, each block a stream of its own. The
// bare library takes turns with the plugin, and `vs_bare` is the ratio of their best speeds.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "bare.h"
#include "faro/serde/codec.h"

namespace faro::bench {
namespace {

// Too much for a branch predictor to learn.
constexpr std::size_t kSampleSize = 4 * kMiB;
// What a partition gets from a map task when there are very many partitions.
constexpr std::size_t kTinyBlock = 50;

using Blocks = std::vector<ByteView>;
using Pass = std::function<void()>;

// Lines of a sort job: a random key, a row number and runs of letters.
std::string records() {
  std::mt19937_64 random(1);
  const auto letter = [&] { return static_cast<char>('a' + random() % 26); };
  std::string bytes;
  for (std::uint64_t row = 0; bytes.size() < kSampleSize; row += random() % 128) {
    for (int i = 0; i < 10; ++i) bytes += letter();
    bytes += fmt::format("{:018}", row);
    for (int run = 0; run < 9; ++run) bytes.append(8, letter());
  }
  return bytes;
}

// Pairs of longs: a sparse key and a small value.
std::string pairs() {
  std::mt19937_64 random(2);
  Buffer bytes;
  while (bytes.size() < kSampleSize) {
    bytes.append_le(random() % 100'000'000'000);
    bytes.append_le(random() % 100'000);
  }
  return std::string(as_text(bytes.view()));
}

Blocks cut(ByteView bytes, std::size_t size) {
  Blocks blocks;
  for (; bytes.size() >= size; bytes = bytes.subspan(size)) blocks.push_back(bytes.first(size));
  return blocks;
}

double seconds(const Pass& pass) {
  const auto start = std::chrono::steady_clock::now();
  pass();
  benchmark::ClobberMemory();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void race(benchmark::State& state, std::size_t bytes, const Pass& plugin, const Pass& bare) {
  double best_plugin = INFINITY;
  double best_bare = INFINITY;
  for ([[maybe_unused]] auto iteration : state) {
    const double time = seconds(plugin);
    state.SetIterationTime(time);
    best_plugin = std::min(best_plugin, time);
    if (bare) best_bare = std::min(best_bare, seconds(bare));
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(bytes));
  if (bare) state.counters["vs_bare"] = best_bare / best_plugin;
}

void measure_compress(benchmark::State& state, const Codec& codec, const Blocks& blocks) {
  const std::size_t size = blocks.front().size();
  Compressor compressor(codec);
  Buffer out;
  std::size_t stored = 0;
  const Pass plugin = [&] {
    stored = 0;
    for (const ByteView block : blocks) {
      out.clear();
      compressor.end(block, out);
      stored += out.size();
    }
  };
  const Bare* library = find_bare(codec.name());
  const Pass bare = [&] {
    out.clear();
    std::uint8_t* to = out.room(2 * size + kKiB);
    for (const ByteView block : blocks) library->compress(block, to);
  };
  race(state, size * blocks.size(), plugin, library != nullptr ? bare : nullptr);
  state.counters["ratio"] = static_cast<double>(size * blocks.size()) / static_cast<double>(stored);
}

// The library's own blocks, one after another.
Pass bare_decompress(const Bare& library, const Blocks& blocks, Buffer& out) {
  const std::size_t size = blocks.front().size();
  Buffer stored;
  std::vector<std::size_t> lengths;
  for (const ByteView block : blocks) {
    stored.commit(lengths.emplace_back(library.compress(block, stored.room(2 * size + kKiB))));
  }
  return [&library, &out, size, lengths, bytes = to_bytes(stored.view())] {
    const MutableByteView raw(out.room(size), size);
    const std::uint8_t* next = bytes.data();
    for (const std::size_t length : lengths) {
      library.decompress({next, length}, raw);
      next += length;
    }
  };
}

void measure_decompress(benchmark::State& state, const Codec& codec, const Blocks& blocks) {
  Compressor compressor(codec);
  Buffer stored;
  std::vector<std::size_t> ends;
  for (const ByteView block : blocks) {
    compressor.end(block, stored);
    ends.push_back(stored.size());
  }
  if (codec.concatenates()) ends = {stored.size()};
  Decompressor decompressor(codec);
  Buffer out;
  const Pass plugin = [&, enough = codec.block_size()] {
    std::size_t start = 0;
    for (const std::size_t end : ends) {
      ByteView input = stored.view().subspan(start, end - start);
      while (decompressor.read(input, out, enough)) out.clear();
      decompressor.finish(input);
      start = end;
    }
  };
  const Bare* library = find_bare(codec.name());
  race(state, blocks.front().size() * blocks.size(), plugin,
       library != nullptr ? bare_decompress(*library, blocks, out) : nullptr);
}

void add(const Codec& codec, std::string_view sample_name, ByteView sample) {
  for (const std::size_t size : {std::min(codec.block_size(), sample.size()), kTinyBlock}) {
    for (const auto& [direction, measure] :
         {std::pair("compress", &measure_compress), {"decompress", &measure_decompress}}) {
      const std::string name =
          fmt::format("{}/{}/{}/{}", direction, codec.name(), sample_name, size);
      benchmark::RegisterBenchmark(name.c_str(), measure, codec, cut(sample, size))
          ->UseManualTime()
          ->Unit(benchmark::kMillisecond);
    }
  }
}

}  // namespace
}  // namespace faro::bench

int main(int argc, char** argv) {
  using namespace faro;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const Conf conf;
  const Registry registry = Registry().load(conf);
  const std::string records = bench::records();
  const std::string pairs = bench::pairs();
  for (const std::string& name : registry.names(ComponentKind::codec)) {
    const Codec codec(registry, conf, name);
    bench::add(codec, "records", as_bytes(records));
    bench::add(codec, "pairs", as_bytes(pairs));
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
