#include <fmt/core.h>
#include <unistd.h>

#include <optional>
#include <thread>

#include "faro/shuffle/block_reader.h"
#include "faro/shuffle/detail/sidecar.h"
#include "fixtures.h"

namespace faro::test {
namespace {

/// Three maps of two partitions.
struct SmallShuffle {
  explicit SmallShuffle(Site& site) {
    for (std::uint64_t map = 0; map < 3; ++map) {
      const Partitions written{noise(9, map) + std::string(40, 'x'), noise(12, map + 5)};
      maps.push_back(write_output(site, 10 + map, written));
      for (std::size_t i = 0; i < 2; ++i) expected[i] += written[i];
    }
  }

  std::vector<MapStatus> maps;
  Partitions expected = Partitions(2);
};

struct Damage {
  std::size_t at;
  std::uint8_t flips;  // 0 cuts it there.

  std::string done_to(std::string bytes) const {
    if (flips == 0) return bytes.substr(0, at);
    bytes[at] = static_cast<char>(bytes[at] ^ flips);
    return bytes;
  }
  bool hits(std::uint64_t from, std::uint64_t size) const {
    return at < from + size && (flips == 0 || at >= from);
  }
  std::string name() const { return fmt::format("byte {}, flips {}", at, flips); }
};

std::vector<Damage> all_damage(std::size_t size) {
  std::vector<Damage> all;
  for (std::size_t at = 0; at < size; ++at) {
    all.insert(all.end(), {{at, 0}, {at, static_cast<std::uint8_t>(1U << at % 8)}, {at, 0xff}});
  }
  return all;
}

class EachManager : public testing::TestWithParam<std::string> {
 protected:
  static Options options(const std::string& codec = "lz4") {
    return {{"spark.shuffle.manager", GetParam()}, {"spark.io.compression.codec", codec}};
  }

  // No spill or temporary file is left, nor any that a reader could start from.
  static void expect_no_trace(Site& site, std::uint64_t attempt) {
    EXPECT_EQ(site.files("spill"), std::vector<std::string>());
    EXPECT_EQ(site.files(output_file_name(output_of(attempt), "")), std::vector<std::string>());
  }
};

INSTANTIATE_TEST_SUITE_P(Faults, EachManager, testing::Values("sort", "hash"),
                         [](const auto& test) { return test.param; });

std::optional<std::uint32_t> first_map_hit(const std::vector<Sidecar>& sidecars,
                                           std::uint32_t partition, const std::string& path,
                                           Damage damage) {
  for (std::uint32_t map = 0; map < sidecars.size(); ++map) {
    const BlockEntry& block = sidecars[map].blocks[partition];
    if (path.ends_with(block_file_name(sidecars[map].output, sidecars[map].slot, block.file)) &&
        damage.hits(block.offset, block.stored_bytes)) {
      return map;
    }
  }
  return std::nullopt;
}

void damage_each_data_byte(Site& site) {
  const SmallShuffle shuffle(site);
  std::vector<Sidecar> sidecars;
  for (const std::string& path : site.files(".faro")) {
    sidecars.push_back(Sidecar::decode(as_bytes(read_file(path))));
  }
  const std::vector<std::string> own = site.files("_11_0.data");
  const std::string path = own.empty() ? site.files(".blocks").at(0) : own[0];
  const std::string content = read_file(path);
  for (const Damage damage : all_damage(content.size())) {
    site.disk.replaced[path] = damage.done_to(content);
    int hits = 0;
    for (std::uint32_t partition = 0; partition < 2; ++partition) {
      const auto read = [&] { return read_bytes(site, blocks_of(shuffle.maps, partition)); };
      if (const auto map = first_map_hit(sidecars, partition, path, damage)) {
        ASSERT_TRUE(loses(shuffle.maps, *map, read)) << damage.name();
        ++hits;
      } else {
        ASSERT_EQ(read(), shuffle.expected[partition]) << damage.name();
      }
    }
    ASSERT_GT(hits, 0) << damage.name();
  }
}

TEST_P(EachManager, DamageToAnyDataByteLosesExactlyTheMapThatItHits) {
  for (const std::string& codec : codecs()) {
    SCOPED_TRACE(codec);
    Site site(options(codec));
    damage_each_data_byte(site);
  }
}

// A reader needs only its own entry, so damage elsewhere may leave it the right bytes.
void damage_each_sidecar_byte(Site& site, Site& reader) {
  const SmallShuffle shuffle(site);
  const std::string path = site.files("_11_0.faro").at(0);
  const std::string content = read_file(path);
  const auto entry = load_le<std::uint32_t>(content.data() + 32);
  const auto read = [&] { return read_bytes(reader, blocks_of(shuffle.maps, 0)); };
  for (const Damage damage : all_damage(content.size())) {
    const std::string& damaged = site.disk.replaced[path] = damage.done_to(content);
    ASSERT_TRUE(fails_with(ErrorCode::bad_data, {"sidecar"}, [&] {
      Sidecar::decode(as_bytes(damaged));
    })) << damage.name();
    if (loses(shuffle.maps, 1, read)) continue;
    ASSERT_FALSE(damage.hits(entry, BlockEntry::kFixedSize + 4)) << damage.name();
    ASSERT_EQ(read(), shuffle.expected[0]) << damage.name();
  }
}

TEST_P(EachManager, DamageToAnySidecarByteNeverChangesTheRows) {
  for (const std::string& codec : codecs()) {
    SCOPED_TRACE(codec);
    Site site(options(codec));
    damage_each_sidecar_byte(site, site);
  }
}

struct TwoSites {
  explicit TwoSites(const Options& options) : writer(options), reader(options) {
    writer.manager.connect("writer", transport);
    reader.manager.connect("reader", transport);
  }

  Site writer;
  Site reader;
  FaultyTransport transport{writer.manager};
};

TEST_P(EachManager, DamageToAnyByteInTransitLosesThatMap) {
  for (const std::string& codec : codecs()) {
    TwoSites sites(options(codec));
    const SmallShuffle shuffle(sites.writer);
    const auto read = [&] { return read_bytes(sites.reader, blocks_of(shuffle.maps, 0)); };
    ASSERT_EQ(read(), shuffle.expected[0]) << codec;
    for (const Damage damage : all_damage(sites.writer.manager.open({output_of(11), 0})->size())) {
      sites.transport.tamper = [&](auto& blocks) { blocks[1] = damage.done_to(blocks[1]); };
      ASSERT_TRUE(loses(shuffle.maps, 1, read)) << codec << ", " << damage.name();
    }
  }
}

TEST(Faults, ABlockThatIsNotTheOneAskedForLosesItsMap) {
  using Blocks = std::vector<std::string>;
  TwoSites sites({});
  const SmallShuffle shuffle(sites.writer);
  const std::vector<std::function<void(Blocks&)>> faults{
      [](Blocks& blocks) { blocks[1] += "x"; }, [](Blocks& blocks) { blocks[1] = blocks[0]; },
      [](Blocks& blocks) { std::swap(blocks[1], blocks[2]); },
      [](Blocks& blocks) { blocks.resize(1); }, [](Blocks&) { throw FetchError(1, "refused"); }};
  for (const auto& fault : faults) {
    sites.transport.tamper = fault;
    EXPECT_TRUE(
        loses(shuffle.maps, 1, [&] { read_bytes(sites.reader, blocks_of(shuffle.maps, 0)); }));
  }
  Site alone;
  EXPECT_TRUE(loses(shuffle.maps, 0, [&] { read_bytes(alone, blocks_of(shuffle.maps, 0)); }));
}

TEST(Faults, AReadersOwnShortageLosesNoMap) {
  Site site;
  const SmallShuffle shuffle(site);
  const auto read = [&] { read_bytes(site, blocks_of(shuffle.maps, 0)); };
  for (const int number : {EMFILE, ENFILE, ENOMEM}) {
    site.disk.open_error = number;
    EXPECT_TRUE(fails_with(ErrorCode::io, {"cannot open"}, read));
  }
  site.disk.open_error = EIO;
  EXPECT_TRUE(loses(shuffle.maps, 0, read));
}

// As when the fetch asks for memory, and the spill that is to free it fails.
TEST(Faults, AnErrorOfAFetchThatNamesNoBlockLosesNoMap) {
  struct Failing final : Transport, Fetch {
    std::unique_ptr<Fetch> fetch(FetchList, MemoryBudget&, const CancelFlag&) override {
      return std::make_unique<Failing>();
    }
    std::optional<Chunk> next() override { throw Error(ErrorCode::io, "cannot spill"); }
  } failing;
  TwoSites sites({});
  const SmallShuffle shuffle(sites.writer);
  sites.reader.manager.connect("reader", failing);
  EXPECT_TRUE(fails_with(ErrorCode::io, {"cannot spill"},
                         [&] { read_bytes(sites.reader, blocks_of(shuffle.maps, 0)); }));
}

TEST(Faults, NoByteOfADamagedChunkIsHandedOut) {
  Site site(Options{{"spark.shuffle.compress", "false"}});
  const std::string written = noise(3 * kChecksumChunk + 100, 1);
  const std::vector maps{write_output(site, 1, {written})};
  for (std::size_t chunk = 0; chunk < 4; ++chunk) {
    const std::size_t start = chunk * kChecksumChunk;
    site.disk.replaced[site.files(".data").at(0)] = Damage{start + 99, 1}.done_to(written);
    BlockReader reader(site.manager, blocks_of(maps, 0), site.scope);
    Buffer bytes;
    ASSERT_TRUE(reader.next_block());
    EXPECT_TRUE(loses(maps, 0, [&] {
      while (reader.read(bytes)) {
      }
    }));
    EXPECT_TRUE(as_text(bytes.view()) == written.substr(0, start)) << chunk;
  }
}

TEST_P(EachManager, ASpillThatIsTruncatedFailsTheCommit) {
  for (const bool writes_on : {false, true}) {
    Site site(options());
    MapWriter writer(site.manager, output_of(1), 2, site.scope);
    write_rows(writer, noisy_partitions(2, 100'000, 1));
    ASSERT_GT(writer.spill(), 0U);
    const std::string spill = site.files().at(0);
    ASSERT_EQ(truncate(spill.c_str(), static_cast<off_t>(read_file(spill).size() - 1)), 0);
    if (writes_on) write_rows(writer, noisy_partitions(2, 10, 2));
    EXPECT_TRUE(fails_with(GetParam() == "sort" ? ErrorCode::bad_data : ErrorCode::io, {spill},
                           [&] { writer.commit(); }));
    expect_no_trace(site, 1);
  }
}

TEST(Faults, ASpillThatIsDamagedAnywhereFailsTheCommit) {
  Site site;
  for (const Damage damage : all_damage(100)) {
    MapWriter writer(site.manager, output_of(1), 2, site.scope);
    write_rows(writer, noisy_partitions(2, 10, 1));
    writer.spill();
    const std::string spill = site.files().at(0);
    site.disk.replaced[spill] = damage.done_to(read_file(spill));
    ASSERT_TRUE(fails_with(ErrorCode::bad_data, {spill}, [&] { writer.commit(); }))
        << damage.name();
    ASSERT_TRUE(site.files().empty());
  }
}

TEST_P(EachManager, AFullDiskAtAnyWriteFailsTheTaskAndShowsNothing) {
  const Partitions before = noisy_partitions(3, 50, 1);
  const Partitions half = noisy_partitions(3, 60'000, 2);
  Partitions whole = half;
  for (std::string& bytes : whole) bytes += bytes;
  for (std::int64_t writes = 0;; ++writes) {
    SCOPED_TRACE(writes);
    Site site(options());
    const MapStatus earlier = write_output(site, 1, before);
    site.disk.writes_left = writes;
    MapWriter writer(site.manager, output_of(2), 3, site.scope);
    MapStatus status;
    const auto failed = fails_with(ErrorCode::io, {"No space left"}, [&] {
      write_rows(writer, half);
      EXPECT_GT(writer.spill(), 0U);
      write_rows(writer, half);
      status = writer.commit();
    });
    if (site.disk.writes_left >= 0) {
      EXPECT_GT(writes, 15);
      EXPECT_TRUE(read_output(site, status) == whole);
      break;
    }
    ASSERT_TRUE(failed);
    site.disk.writes_left = INT64_MAX;
    EXPECT_TRUE(fails_with(ErrorCode::io, {"No space left"}, [&] { writer.commit(); }));
    expect_no_trace(site, 2);
    EXPECT_TRUE(read_output(site, write_output(site, 3, whole)) == whole);
    EXPECT_EQ(read_output(site, earlier), before);
  }
}

TEST_P(EachManager, AStaleAttemptLeavesTheWinnerAlone) {
  Site site(options());
  MapOutputs outputs;
  outputs.add_shuffle(kShuffle, 1);
  std::optional<MapWriter> aborts(std::in_place, site.manager, output_of(11), 1, site.scope);
  MapWriter commits(site.manager, output_of(111), 1, site.scope);
  for (MapWriter* stale : {&*aborts, &commits}) {
    write_rows(*stale, {"stale"});
    stale->spill();
  }
  ASSERT_EQ(outputs.offer(kShuffle, 0, write_output(site, 1, {"winner"})),
            MapOutputs::Verdict::accepted);

  aborts.reset();
  EXPECT_EQ(outputs.offer(kShuffle, 0, commits.commit()), MapOutputs::Verdict::rejected);
  site.manager.remove(output_of(111));
  EXPECT_FALSE(outputs.lose(output_of(111), 0));
  {
    MapWriter same_id(site.manager, output_of(1), 1, site.scope);
    write_rows(same_id, {"again"});
    site.disk.writes_left = 2;
    EXPECT_THROW(same_id.commit(), Error);
  }
  EXPECT_EQ(read_bytes(site, outputs.blocks(kShuffle, 0)), "winner");
  expect_no_trace(site, 11);
  expect_no_trace(site, 111);

  site.manager.remove(output_of(1));
  EXPECT_THROW(read_bytes(site, outputs.blocks(kShuffle, 0)), LostMapOutput);
  site.manager.remove(kShuffle);
  EXPECT_TRUE(site.files().empty());
}

TEST_P(EachManager, ABudgetThatDeniesAllFromAnyPointEndsTheTask) {
  const Partitions written = noisy_partitions(2, 700'000, 1);
  for (int grants = 0;; ++grants) {
    Site site(options());
    int left = grants;
    site.budget.grants = [&](std::size_t, Need need) {
      return need == Need::required && --left >= 0;
    };
    Partitions read;
    const auto failed = fails_with(ErrorCode::out_of_memory, {"spark.executor.memory"}, [&] {
      read = read_output(site, write_output(site, 1, written));
    });
    EXPECT_TRUE(site.files("spill").empty() && site.files(".tmp").empty());
    if (left < 0) {
      ASSERT_TRUE(failed) << grants;
      continue;
    }
    EXPECT_GT(grants, 5);
    EXPECT_TRUE(read == written);
    break;
  }
}

TEST_P(EachManager, ABudgetThatDeniesAllThatIsOptionalStillGetsAResult) {
  Site site(options());
  site.budget.deny_optional();
  const Partitions written = noisy_partitions(20, 2 * kMiB, 1);
  EXPECT_TRUE(read_output(site, write_output(site, 1, written)) == written);
  EXPECT_LT(site.budget.peak, 4 * kMiB);
  if (GetParam() == "sort") {
    EXPECT_GT(site.metrics.spills, 33U) << "too few for a merge in two passes";
    EXPECT_LT(site.metrics.spills, 80U);
  }
  EXPECT_TRUE(site.files("spill").empty());
}

TEST_P(EachManager, AWriterSpillsAndCommitsWhenTheBudgetIsUsedUp) {
  Site site(options());
  const Partitions third = noisy_partitions(2, 200'000, 1);
  MapWriter writer(site.manager, output_of(1), 2, site.scope);
  for (int i = 0; i < 3; ++i) {
    site.budget.grants = nullptr;
    write_rows(writer, third);
    const std::size_t held = site.budget.used;
    site.budget.cap(held, held);
    if (i == 2) break;
    const std::size_t freed = writer.spill();
    EXPECT_GT(freed, 400'000U);
    EXPECT_EQ(site.budget.used, held - freed);
  }
  const MapStatus status = writer.commit();
  site.budget.grants = nullptr;
  EXPECT_TRUE(read_output(site, status).at(1) == third[1] + third[1] + third[1]);
}

TEST_P(EachManager, AnotherThreadMaySpillAtAnyTime) {
  Site site(options());
  const Partitions part = noisy_partitions(5, 20'000, 1);
  Partitions expected(5);
  MapWriter writer(site.manager, output_of(1), 5, site.scope);
  std::atomic<int> spills = 0;
  std::jthread spiller([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::yield()) spills += writer.spill() > 0 ? 1 : 0;
  });
  // Spills that it finds the writer busy for are not counted, so a pause now and then makes sure.
  for (int round = 0; round < 50 || spills == 0; ++round) {
    write_rows(writer, part);
    for (std::size_t i = 0; i < 5; ++i) expected[i] += part[i];
    if (round % 10 == 0) usleep(1000);
  }
  EXPECT_TRUE(read_output(site, writer.commit()) == expected);
  EXPECT_EQ(writer.spill(), 0U);
}

TEST_P(EachManager, ASpillFromInsideTheBudgetComesWhenTheWriteEnds) {
  Site site(options());
  MapWriter writer(site.manager, output_of(1), 1, site.scope);
  const std::size_t idle = site.budget.used;
  int calls = 0;
  site.budget.grants = [&](std::size_t, Need) {
    EXPECT_EQ(writer.spill(), 0U);
    return ++calls > 0;
  };
  const Partitions written = noisy_partitions(1, 300'000, 1);
  write_rows(writer, written);
  EXPECT_GT(calls, 0);
  EXPECT_EQ(site.budget.used, idle);
  EXPECT_TRUE(read_output(site, writer.commit()) == written);
}

TEST_P(EachManager, CancellationStopsWritesCommitsAndReads) {
  Site site(options());
  const std::vector maps{write_output(site, 1, noisy_partitions(1, kMiB, 1))};
  BlockReader reader(site.manager, blocks_of(maps, 0), site.scope);
  ASSERT_TRUE(reader.next_block());
  MapWriter commits(site.manager, output_of(2), 1, site.scope);
  write_rows(commits, {"rows"});
  MapWriter writes(site.manager, output_of(3), 1, site.scope);
  write_rows(writes, {"rows"});
  writes.spill();

  const std::jthread canceller([&] { site.cancel.cancel(); });
  Buffer bytes;
  EXPECT_TRUE(fails_with(ErrorCode::cancelled, {}, [&] {
    for (;;) writes.write({});
  }));
  EXPECT_TRUE(fails_with(ErrorCode::cancelled, {}, [&] { commits.commit(); }));
  EXPECT_TRUE(fails_with(ErrorCode::cancelled, {}, [&] { reader.read(bytes); }));
  expect_no_trace(site, 2);
  expect_no_trace(site, 3);
}

TEST(Faults, WrongCallsAreRefused) {
  Site site;
  for (const std::uint32_t count : {0U, kMaxShufflePartitions + 1}) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"1 to 16777216 partitions"}, [&] {
      const MapWriter writer(site.manager, output_of(1), count, site.scope);
    }));
  }
  struct Case {
    std::vector<std::size_t> ends;
    std::vector<std::uint32_t> partitions;
    std::string_view message;
  };
  for (const Case& wrong : {Case{{1}, {2}, "partition 2"}, Case{{2, 1}, {0, 0}, "before it starts"},
                            Case{{4}, {0}, "beyond the data"}, Case{{1}, {}, "one partition"}}) {
    MapWriter writer(site.manager, output_of(1), 2, site.scope);
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {wrong.message}, [&] {
      writer.write({as_bytes("abc"), wrong.ends, wrong.partitions, {}});
    }));
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {wrong.message}, [&] { writer.commit(); }));
  }
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"key"},
                         [&] { site.manager.open(as_bytes("junk")); }));
  EXPECT_TRUE(site.files().empty());
}

}  // namespace
}  // namespace faro::test
