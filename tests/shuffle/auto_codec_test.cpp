#include <fmt/core.h>

#include <filesystem>
#include <random>
#include <thread>

#include "faro/base/disk.h"
#include "faro/shuffle/detail/sidecar.h"
#include "fixtures.h"
#include "support/eventually.h"

namespace faro::test {
namespace {

const Options kAuto{{"spark.faro.shuffle.autoCodec", "true"}};

// Lines that lz4 halves, and that zstd shrinks further.
Partitions log_lines(std::size_t bytes, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Partitions partitions(4);
  for (std::string& text : partitions) {
    while (text.size() < bytes / partitions.size())
      text += fmt::format("GET /item/{} 200 {}\n", random() % 100'000, random() % 1000);
  }
  return partitions;
}

Partitions random_bytes(std::size_t bytes) {
  std::mt19937_64 random(1);
  std::string text(bytes, '\0');
  for (char& each : text) each = static_cast<char>(random());
  return {text};
}

std::uint64_t bytes_on_disk(const Site& site) {
  std::uint64_t bytes = 0;
  for (const std::string& path : site.files()) bytes += std::filesystem::file_size(path);
  return bytes;
}

void set_space(Site& site, std::uint64_t capacity, std::uint64_t cached) {
  site.disk.reports = [&site, capacity, cached] {
    return DiskSpace{.free = capacity - std::min(capacity, bytes_on_disk(site)), .cached = cached};
  };
}

// Writes an output and reads it back. Returns the metrics of that alone.
TaskMetrics round_trip(Site& site, std::uint64_t attempt, const Partitions& partitions) {
  site.metrics = {};
  EXPECT_TRUE(read_output(site, write_output(site, attempt, partitions)) == partitions);
  const TaskMetrics& metrics = site.metrics;
  if (site.manager.piece_codec().is_tagged()) {
    EXPECT_EQ(metrics.auto_none_bytes + metrics.auto_lz4_bytes + metrics.auto_zstd_bytes,
              metrics.raw_bytes_written);
  }
  return metrics;
}

TEST(AutoCodec, CompressesNothingThatStaysInThePageCache) {
  for (const std::string& manager : managers()) {
    Options options = kAuto;
    options["spark.shuffle.manager"] = manager;
    Site site(options);
    set_space(site, 1024 * kGiB, 64 * kGiB);
    const TaskMetrics metrics = round_trip(site, 0, log_lines(kMiB, 0));
    EXPECT_EQ(metrics.auto_none_bytes, metrics.raw_bytes_written);
    const Sidecar sidecar = Sidecar::decode(as_bytes(read_file(site.files(".faro").at(0))));
    EXPECT_EQ(sidecar.description.at("spark.io.compression.codec"), "auto");
    EXPECT_EQ(sidecar.description.at("raw_bytes.none"), std::to_string(metrics.auto_none_bytes));
  }
}

TEST(AutoCodec, ChangesCourseInsideAnOutputThatOutgrowsThePageCache) {
  for (const bool spills : {false, true}) {
    Site site(kAuto);
    if (spills) site.budget.deny_optional();
    set_space(site, 64 * kGiB, kMiB);
    site.manager.set_neighbours({.executors = 1});
    const TaskMetrics metrics = round_trip(site, 0, log_lines(4 * kMiB, 0));
    EXPECT_EQ(metrics.spills > 0, spills);
    EXPECT_GT(metrics.auto_none_bytes, kMiB / 4);
    EXPECT_LT(metrics.auto_none_bytes, kMiB + 4 * kKiB);
    EXPECT_LT(round_trip(site, 1, log_lines(kMiB, 1)).auto_none_bytes, kKiB);
    site.manager.remove(kShuffle);
    EXPECT_GT(round_trip(site, 2, log_lines(kMiB, 2)).auto_none_bytes, kMiB / 2);
  }
}

TEST(AutoCodec, AShuffleThatFillsItsDiskUnderLz4StillFits) {
  constexpr std::size_t kBytes = 12 * kMiB;
  for (const std::size_t maps : {1U, 24U}) {
    const auto write_all = [&](Site& site) {
      for (std::size_t map = 0; map < maps; ++map)
        write_output(site, map, log_lines(kBytes / maps, map));
      return bytes_on_disk(site);
    };
    Site fixed;
    const std::uint64_t capacity = write_all(fixed);
    Site site(kAuto);
    set_space(site, capacity, kGiB);
    site.manager.set_neighbours({.executors = 1});
    EXPECT_LT(write_all(site), capacity);
    EXPECT_GT(site.metrics.auto_none_bytes, 0);
    EXPECT_GT(site.metrics.auto_zstd_bytes, 0);
  }
}

TEST(AutoCodec, GivesZstdItsOwnBlockSizeIfMemoryAllows) {
  const Partitions lines = log_lines(4 * kMiB, 0);
  Site fixed(Options{{"spark.io.compression.codec", "zstd"}});
  const std::uint64_t least = round_trip(fixed, 0, lines).stored_bytes_written;
  for (const bool tight : {false, true}) {
    Site site(kAuto);
    set_space(site, 64 * kGiB, 0);
    round_trip(site, 0, lines);
    set_space(site, 16 * kGiB, 0);
    std::this_thread::sleep_for(std::chrono::milliseconds(30));  // Until it looks at the disk anew.
    if (tight) site.budget.deny_optional();
    const TaskMetrics metrics = round_trip(site, 1, lines);
    EXPECT_GT(metrics.auto_zstd_bytes, metrics.raw_bytes_written - kKiB);
    EXPECT_EQ(metrics.stored_bytes_written < least + kKiB, !tight);
  }
}

TEST(AutoCodec, LeavesRoomForProcessesThatItCannotSee) {
  Site site(kAuto);
  set_space(site, 64 * kGiB, 4 * kMiB);
  EXPECT_LT(round_trip(site, 0, log_lines(2 * kMiB, 0)).auto_none_bytes, kMiB / 2 + 4 * kKiB);
}

TEST(AutoCodec, CompressesWhereFilesAreLimitedOrLeaveTheMachine) {
  for (const DiskSpace space : {DiskSpace{.free = 64 * kGiB, .cached = kGiB, .limits_files = true},
                                DiskSpace{.free = 64 * kGiB}, DiskSpace{}}) {
    Site site(kAuto);
    site.disk.reports = [=] { return space; };
    const TaskMetrics metrics = round_trip(site, 0, log_lines(kMiB, 0));
    EXPECT_LT(metrics.stored_bytes_written, metrics.raw_bytes_written * 2 / 3);
  }
}

TEST(AutoCodec, LeavesAloneWhatNoCodecShrinks) {
  Site site(kAuto);
  set_space(site, 64 * kGiB, 0);
  const TaskMetrics metrics = round_trip(site, 0, random_bytes(kMiB));
  EXPECT_EQ(metrics.auto_none_bytes, kMiB);
  EXPECT_LT(metrics.stored_bytes_written, kMiB + kKiB);
}

TEST(AutoCodec, AnySettingOfACodecWins) {
  EXPECT_EQ(Site().manager.piece_codec().name(), "lz4");
  const std::map<std::string, std::pair<std::string, std::string>> cases{
      {"spark.io.compression.codec", {"lz4", "lz4"}},
      {"spark.io.compression.LZ4.blockSize", {"64k", "lz4"}},
      {"spark.shuffle.compress", {"false", "none"}},
      {"spark.faro.shuffle.autoCodec", {"false", "lz4"}},
      {"spark.shuffle.spill.compress", {"false", "auto"}}};
  for (const auto& [key, value_and_codec] : cases) {
    Options options = kAuto;
    options[key] = value_and_codec.first;
    EXPECT_EQ(Site(options).manager.piece_codec().name(), value_and_codec.second) << key;
  }
}

// A link of 5 MB/s, or one that is down.
class SlowTransport final : public Transport {
 public:
  explicit SlowTransport(BlockSource& source) : source_(source) {}

  std::unique_ptr<Fetch> fetch(FetchList list, MemoryBudget& budget,
                               const CancelFlag& cancel) override {
    ++fetches;
    if (list.peers.at(0) == "down") throw FetchError(0, "it is down");
    std::this_thread::sleep_for(std::chrono::microseconds(list.blocks.at(0).size_hint / 5));
    return source_.fetch(std::move(list), budget, cancel);
  }

  std::atomic<int> fetches = 0;

 private:
  FaultyTransport source_;
};

TEST(AutoCodec, MeasuresTheLinkAndTakesZstdForASlowOne) {
  Site site(kAuto);
  set_space(site, 64 * kGiB, kGiB);
  SlowTransport transport(site.manager);
  site.manager.connect("here", transport);
  const Partitions lines = log_lines(256 * kKiB, 0);
  std::uint64_t attempt = 0;
  EXPECT_LT(round_trip(site, attempt++, lines).auto_none_bytes, kKiB);

  site.manager.set_neighbours({.executors = 1});
  EXPECT_GE(round_trip(site, attempt++, lines).auto_none_bytes, 256 * kKiB);
  EXPECT_EQ(transport.fetches, 0);

  site.manager.set_neighbours({.peer = "down", .executors = 2});
  EXPECT_LT(round_trip(site, attempt++, lines).auto_none_bytes, kKiB);

  site.manager.set_neighbours({.peer = "there", .executors = 2, .cores = 8});
  EXPECT_TRUE(eventually([&] {
    return round_trip(site, attempt++, lines).auto_zstd_bytes >= 256 * kKiB &&
           transport.fetches > 3;
  }));
  site.manager.disconnect();
}

class BytesSource final : public ByteSource {
 public:
  explicit BytesSource(std::string bytes) : bytes_(std::move(bytes)) {}
  bool read(Buffer& out) override {
    out.append(as_bytes(bytes_));
    return !std::exchange(bytes_, {}).empty();
  }

 private:
  std::string bytes_;
};

std::string untagged(std::string stored) {
  BytesSource source(std::move(stored));
  FixedBudget budget(kMiB, kMiB);
  PieceDecompressor pieces(PieceCodec::tagged(registry(), {}), source, budget);
  Buffer raw;
  while (pieces.read(raw)) {
  }
  return std::string(as_text(raw.view()));
}

TEST(AutoCodec, PiecesHaveTheirSizeAndTagInFront) {
  const auto piece = [](char tag, const char* codec, std::string_view raw) {
    const Bytes stream = Codec(registry(), {}, codec).compress(as_bytes(raw));
    return std::string{static_cast<char>(stream.size()), 0, 0, tag} + std::string(as_text(stream));
  };
  const std::string stored = piece(0, "none", "a") + piece(1, "lz4", "b") + piece(2, "zstd", "c");
  EXPECT_EQ(untagged(stored), "abc");
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"cut short"},
                         [&] { untagged(stored.substr(0, stored.size() - 1)); }));
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"tag 3"}, [&] { untagged(piece(3, "none", "a")); }));
}

}  // namespace
}  // namespace faro::test
