// Writing, planning and reading within one instance, and Spark's files.
#include <gtest/gtest.h>

#include <filesystem>
#include <numeric>

#include "faro/base/checksum.h"
#include "faro/serde/codec.h"
#include "host.h"
#include "support/errors.h"
#include "support/paths.h"
#include "support/process.h"

namespace faro::test {
namespace {

using embed::Reader;
using embed::Writer;
using Words = std::initializer_list<std::string_view>;

testing::AssertionResult refused(Words words, const std::function<void()>& action) {
  return fails_with(ErrorCode::invalid_argument, words, action);
}

TEST(Rows, ComeBackWholeAndInOrderWithEachCodecAndManager) {
  for (const char* setting : {"spark.io.compression.codec=lz4", "spark.io.compression.codec=zstd",
                              "spark.io.compression.codec=snappy", "spark.io.compression.codec=lzf",
                              "spark.io.compression.codec=none", "spark.shuffle.manager=hash"}) {
    const Host host({setting});
    Rows rows(5);
    const std::vector<Bytes> statuses{rows.commit(host, 0, 5000, 3), rows.commit(host, 1, 0),
                                      rows.commit(host, 2, 300, 9000),
                                      rows.commit(host, 3, 4, 600'000), rows.commit(host, 4, 9, 0)};
    EXPECT_TRUE(read_all(host, {statuses.rbegin(), statuses.rend()}) == rows.expected) << setting;
  }
}

TEST(Rows, ABlockComesBackInAChunkOfItsOwn) {
  const Host host;
  Writer writer(host.faro, {.partitions = 1});
  const std::vector<std::size_t> ends{1, 3};
  const std::vector<std::uint32_t> partitions{0, 0};
  const std::string large(kMiB, 'x');
  writer.write_rows(as_bytes("abc"), ends, partitions);
  for (const std::string& block : {std::string("block"), std::string(), large}) {
    writer.write_block(0, as_bytes(block));
  }
  writer.write_rows(as_bytes("def"), ends, partitions);

  Reader reader = open_all(host, {writer.commit().map_status});
  std::vector<std::string> chunks;
  while (const auto chunk = reader.next()) chunks.emplace_back(as_text(chunk->bytes()));
  EXPECT_TRUE(chunks == (std::vector<std::string>{"abc", "block", "", large, "def"}));
  EXPECT_FALSE(reader.next());
}

TEST(Rows, AReaderTakesARangeOfPartitionsFromARangeOfMaps) {
  const Host host;
  std::vector<Bytes> statuses;
  for (std::uint32_t map = 0; map < 4; ++map) {
    Writer writer(host.faro,
                  {.shuffle = 7, .map = map, .partitions = 5, .format = FARO_FORMAT_BYTES});
    for (const std::uint32_t partition : {4U, 3U, 1U, 0U}) {
      writer.write_block(partition, as_bytes(std::to_string(10 * partition + map) + " "));
    }
    statuses.push_back(writer.commit().map_status);
  }
  Reader reader(host.faro,
                {.shuffle = 7,
                 .format = FARO_FORMAT_BYTES,
                 .first_partition = 1,
                 .partition_count = 3,
                 .first_map = 1,
                 .map_count = 2},
                statuses);
  std::string all;
  while (const auto chunk = reader.next()) {
    EXPECT_EQ(as_text(chunk->bytes()),
              std::to_string(10 * chunk->partition() + chunk->map()) + " ");
    all += as_text(chunk->bytes());
  }
  EXPECT_EQ(all, "11 12 31 32 ");
  EXPECT_FALSE(Reader(host.faro, {.partition_count = 1}, {}).next());
}

// Release 1.0 wrote these files, which must never be written again.
TEST(Rows, GoldenOutputsStayReadable) {
  // Without a codec, the long row spans two of the sidecar's chunks.
  const Partitions rows{{0, {"", "pear"}}, {2, {"apple", std::string(257 * kKiB, 'x')}}};
  Host plain({"spark.io.compression.codec=none"});
  EXPECT_TRUE(read_all(plain, {adopt_golden(plain, "rows-sort")}) == rows);
  Host hashed;
  EXPECT_TRUE(read_all(hashed, {adopt_golden(hashed, "rows-hash")}) == rows);

  Host host;
  embed::Reader reader =
      open_all(host, {adopt_golden(host, "bytes")}, {.format = FARO_FORMAT_BYTES});
  std::array<std::string, 3> bytes;
  while (const auto chunk = reader.next()) bytes.at(chunk->partition()) += as_text(chunk->bytes());
  EXPECT_EQ(bytes, (std::array<std::string, 3>{"pear", "", "apple"}));
}

TEST(Planning, TheRowChecksumShowsWhetherARerunGaveOtherRows) {
  const Host host;
  for (const std::int32_t format : {FARO_FORMAT_ROWS, FARO_FORMAT_BYTES}) {
    const auto checksum = [&](std::initializer_list<std::pair<std::uint32_t, const char*>> rows) {
      Writer writer(host.faro, {.partitions = 2, .format = format});
      for (const auto& [partition, row] : rows) writer.write_block(partition, as_bytes(row));
      return embed::map_info(writer.commit().map_status).row_checksum;
    };
    const std::uint64_t first = checksum({{0, "a"}, {0, "b"}, {1, "c"}});
    EXPECT_EQ(checksum({{1, "c"}, {0, "b"}, {0, "a"}}), first);
    EXPECT_NE(checksum({{0, "a"}, {1, "b"}, {0, "c"}}), first);
    EXPECT_NE(checksum({{0, "a"}, {0, "b"}, {1, "d"}}), first);
  }
}

TEST(Planning, AStatusAndTheMetricsTellTheSizes) {
  const Host host({"spark.io.compression.codec=none"});
  Writer writer(host.faro, {.shuffle = 3, .partitions = 3, .format = FARO_FORMAT_BYTES});
  writer.write_block(0, Bytes(70'000));
  writer.write_block(2, Bytes(5));
  const embed::Output output = writer.commit();
  EXPECT_EQ(output.sizes, (std::vector<std::uint64_t>{70'000, 0, 5}));
  EXPECT_EQ(embed::partition_sizes(output.map_status), output.sizes);
  const faro_map_info info = embed::map_info(output.map_status);
  EXPECT_EQ(info.shuffle, 3U);
  EXPECT_EQ(info.rows, 2U);
  EXPECT_EQ(info.raw_bytes, 70'005U);
  EXPECT_EQ(info.address, host.faro.address());

  Reader reader = open_all(host, {output.map_status}, {.shuffle = 3, .format = FARO_FORMAT_BYTES});
  read_rows(reader);
  for (const faro_metrics& metrics : {writer.metrics(), reader.metrics()}) {
    EXPECT_EQ(metrics.rows, 2U);
    EXPECT_EQ(metrics.stored_bytes, 70'005U);
    EXPECT_EQ(metrics.memory_bytes, 0U);
    EXPECT_GT(metrics.peak_memory_bytes, 70'000U);
  }
  EXPECT_EQ(reader.metrics().local_blocks, 2U);
}

TEST(Planning, AStatusThatIsCutOrChangedIsRefused) {
  const Host host;
  const Bytes status = Rows(3).commit(host, 0, 10);
  for (std::size_t i = 0; i < status.size(); ++i) {
    Bytes changed = status;
    changed[i] ^= 4;
    for (const ByteView bytes : {ByteView(changed), ByteView(status).first(i)}) {
      EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"map status"}, [&] { embed::map_info(bytes); }));
    }
  }
}

TEST(Planning, StatusesThatWouldGiveWrongRowsAreRefused) {
  const Host host;
  Rows rows(2);
  const Bytes first = rows.commit(host, 0, 5);
  EXPECT_TRUE(
      refused({"map 0 has two"}, [&] { open_all(host, {first, rows.commit(host, 0, 5)}); }));
  EXPECT_TRUE(refused({"map 1 has no"}, [&] { open_all(host, {first, rows.commit(host, 2, 5)}); }));
  EXPECT_TRUE(refused({"map 1", "3 partitions"},
                      [&] { open_all(host, {first, Rows(3).commit(host, 1, 5)}); }));
  EXPECT_TRUE(refused({"shuffle 0, not 1"}, [&] { open_all(host, {first}, {.shuffle = 1}); }));
  EXPECT_TRUE(refused({"FARO_FORMAT_ROWS"},
                      [&] { open_all(host, {first}, {.format = FARO_FORMAT_BYTES}); }));
  EXPECT_TRUE(refused({"no partition 2"}, [&] {
    Reader(host.faro, {.first_partition = 1, .partition_count = 2, .map_count = 1}, {&first, 1});
  }));
  EXPECT_TRUE(
      refused({"map_count"}, [&] { Reader(host.faro, {.partition_count = 1}, {&first, 1}); }));
  EXPECT_TRUE(refused({"lz4", "zstd"},
                      [&] { open_all(Host({"spark.io.compression.codec=zstd"}), {first}); }));
  EXPECT_TRUE(refused({"faro_serve"}, [&] { open_all(Host(), {first}); }));
}

TEST(Calls, AWrongWriteFailsTheWriterSoThatNoRowGoesMissing) {
  const std::vector<std::uint32_t> zeros{0, 0};
  const std::map<std::string, std::function<void(Writer&)>> writes{
      {"partition 2", [](Writer& w) { w.write_block(2, as_bytes("a")); }},
      {"before it starts", [&](Writer& w) { w.write_rows(as_bytes("ab"), {{2, 1}}, zeros); }},
      {"beyond the data", [&](Writer& w) { w.write_rows(as_bytes("ab"), {{1, 3}}, zeros); }},
      {"follow the last row", [&](Writer& w) { w.write_rows(as_bytes("ab"), {{0, 1}}, zeros); }},
      {"is NULL", [](Writer& w) { embed::detail::call(faro_writer_write_rows, w.get(), nullptr); }},
      {"takes no Arrow",
       [](Writer& w) { embed::detail::call(faro_writer_write_arrow, w.get(), nullptr, nullptr); }},
  };
  const Host host;
  for (const std::int32_t format : {FARO_FORMAT_ROWS, FARO_FORMAT_BYTES}) {
    for (const auto& entry : writes) {
      Writer writer(host.faro, {.partitions = 2, .format = format});
      EXPECT_TRUE(refused({entry.first}, [&] { entry.second(writer); }));
      EXPECT_TRUE(refused({entry.first}, [&] { writer.commit(); }));
    }
  }
  EXPECT_TRUE(host.files().empty());
}

TEST(Calls, StructsMayBeOlderOrNewer) {
  const Host host;
  struct {
    faro_writer_options known{.partitions = 1};
    std::size_t newer = 0;
  } options;
  const auto open = [&](std::size_t size) {
    options.known.struct_size = size;
    faro_writer* writer = nullptr;
    const faro_status status = faro_writer_open(host.faro.get(), &options.known, &writer, nullptr);
    EXPECT_EQ(writer != nullptr, status == FARO_OK);
    faro_writer_close(writer);
    return status;
  };
  EXPECT_EQ(open(0), FARO_INVALID_ARGUMENT);
  EXPECT_EQ(open(sizeof options), FARO_OK);
  options.newer = 1;
  EXPECT_EQ(open(sizeof options), FARO_UNSUPPORTED);
  options.known.format = 99;
  EXPECT_EQ(open(sizeof options.known), FARO_INVALID_ARGUMENT);
  EXPECT_EQ(open(offsetof(faro_writer_options, format)), FARO_OK);

  const Bytes status = Rows(3).commit(host, 5, 1);
  faro_map_info info{.struct_size = offsetof(faro_map_info, partitions)};
  ASSERT_EQ(faro_map_status_info(status.data(), status.size(), &info, nullptr), FARO_OK);
  EXPECT_EQ(info.map, 5U);
  EXPECT_EQ(info.partitions, 0U);
}

TEST(Instance, RefusesBadSettingsWhenItOpens) {
  EXPECT_TRUE(refused({"gzip", "zstd"}, [] { Host({"spark.io.compression.codec=gzip"}); }));
  EXPECT_TRUE(
      refused({"spark.faro.plugin ", "spark.faro.plugins"}, [] { Host({"spark.faro.plugin=x"}); }));
  EXPECT_TRUE(refused({"encrypt"}, [] { Host({"spark.io.encryption.enabled=true"}); }));
  EXPECT_NO_THROW(Host({"spark.sql.shuffle.partitions=200"}));
}

TEST(Instance, LoadsOnlyThePluginsThatTheHostNames) {
  const TempDir folder;
  std::filesystem::copy(build_path("lib/faro/plugins/sort.so"), folder.path());
  const std::string codec = build_path("lib/faro/plugins/snappy.so");
  const std::vector<const char*> plugins{folder.path().c_str(), codec.c_str(), nullptr};
  EXPECT_TRUE(refused({"lz4", "one of snappy"}, [&] { Host({}, {.plugins = plugins.data()}); }));
  const Host host({"spark.io.compression.codec=snappy"}, {.plugins = plugins.data()});
  Rows rows(2);
  const Bytes status = rows.commit(host, 0, 10);
  EXPECT_EQ(read_all(host, {status}), rows.expected);
}

TEST(Instance, RemovesAnOutputAShuffleAndAtLastItsFolder) {
  Host host;
  Rows(2).commit(host, 0, 10);
  const std::vector<std::string> kept = host.files();
  host.faro.remove_output(Rows(2).commit(host, 0, 10));
  EXPECT_EQ(host.files(), kept);
  EXPECT_TRUE(refused({"another"}, [&] { host.faro.remove_output(Rows(2).commit(Host(), 0, 1)); }));
  host.faro.remove_shuffle(0);
  EXPECT_TRUE(host.files().empty());

  // What it opened may outlive its handle, and a chunk all of them.
  const Bytes status = Rows(1).commit(host, 0, 10);
  std::optional<Reader> reader = open_all(host, {status});
  std::ignore = embed::Instance(std::move(host.faro));
  const std::optional<embed::Chunk> chunk = reader->next();
  reader.reset();
  EXPECT_EQ(chunk->rows(), 10U);
  EXPECT_TRUE(std::filesystem::is_empty(host.scratch.path()));
}

class SparkFiles : public testing::Test {
 protected:
  Writer open(const Host& host, std::uint32_t partitions) {
    return {host.faro,
            {.partitions = partitions, .format = FARO_FORMAT_BYTES, .spark_files = &paths}};
  }
  static std::vector<std::uint64_t> numbers_in(const std::string& path) {
    const std::string bytes = read_file(path);
    std::vector<std::uint64_t> numbers;
    for (std::size_t at = 0; at < bytes.size(); at += 8) {
      numbers.push_back(load_be<std::uint64_t>(bytes.data() + at));
    }
    return numbers;
  }

  TempDir folder;
  std::string data = folder / "d";
  std::string index = folder / "i";
  std::string checksum = folder / "c";
  faro_spark_files paths{sizeof paths, data.c_str(), index.c_str(), checksum.c_str()};
};

TEST_F(SparkFiles, HoldTheRowsWithTheSizesAndChecksumsThatAreReturned) {
  const Host host;
  folder.write("d", "an earlier attempt");
  Writer writer = open(host, 4);
  Rows rows(3);
  rows.write(writer, 500);
  EXPECT_GT(writer.spill(1), 0U);
  rows.write(writer, 500);
  const embed::Output output = writer.commit();
  EXPECT_TRUE(output.map_status.empty());
  EXPECT_EQ(files_in(folder.path()), (std::vector<std::string>{"c", "d", "i"}));
  EXPECT_TRUE(host.files().empty());

  std::vector<std::uint64_t> offsets(5);
  std::partial_sum(output.sizes.begin(), output.sizes.end(), offsets.begin() + 1);
  ASSERT_EQ(numbers_in(index), offsets);
  EXPECT_EQ(numbers_in(checksum), output.checksums);
  const std::string stored = read_file(data);
  ASSERT_EQ(stored.size(), offsets[3]);
  const Codec codec(Registry().load({}), {});
  for (std::uint32_t partition = 0; partition < 3; ++partition) {
    const ByteView block = as_bytes(stored).subspan(offsets[partition], output.sizes[partition]);
    EXPECT_EQ(adler32(block), output.checksums[partition]);
    std::string raw;
    for (const std::string& row : rows.expected[partition]) raw += row;
    EXPECT_TRUE(as_text(codec.decompress(block)) == raw);
  }
}

TEST_F(SparkFiles, AnEmptyOutputHasAnEmptyDataFile) {
  paths.index = nullptr;
  const embed::Output output = open(Host({"spark.shuffle.checksum.enabled=false"}), 2).commit();
  EXPECT_EQ(output.sizes, (std::vector<std::uint64_t>{0, 0}));
  EXPECT_TRUE(output.checksums.empty());
  EXPECT_EQ(files_in(folder.path()), std::vector<std::string>{"d"});
  EXPECT_EQ(read_file(data), "");
}

TEST_F(SparkFiles, AFailedCommitLeavesNone) {
  const Host host;
  std::filesystem::create_directory(index);
  Writer writer = open(host, 2);
  Rows(2).write(writer, 100);
  EXPECT_TRUE(fails_with(ErrorCode::io, {index}, [&] { writer.commit(); }));
  EXPECT_TRUE(files_in(folder.path()).empty());
}

TEST_F(SparkFiles, AreRefusedWhereSparkCouldNotReadThem) {
  EXPECT_TRUE(refused({"sort"}, [&] { open(Host({"spark.shuffle.manager=hash"}), 2); }));
  EXPECT_TRUE(refused({"FARO_FORMAT_BYTES"},
                      [&] { Writer(Host().faro, {.partitions = 1, .spark_files = &paths}); }));
}

TEST(Example, TwoProcessesInC) {
  const Outcome outcome = run({build_path("tests/bin/two_processes")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  const std::string even = "partition 0: 500000 numbers, sum 250000500000, remote blocks 1\n";
  const std::string odd = "partition 1: 500000 numbers, sum 250000000000, remote blocks 1\n";
  EXPECT_TRUE(outcome.out == even + odd || outcome.out == odd + even) << outcome.out;
}

}  // namespace
}  // namespace faro::test
