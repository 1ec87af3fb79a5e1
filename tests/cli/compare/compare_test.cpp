#include <fmt/core.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "support/paths.h"
#include "support/process.h"

namespace faro::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Texts = std::vector<std::string>;

const std::string kText = source_path("tests/vectors/codec/text.raw");
const std::string kLz4 = "lz4 blockSize=32k";

std::string shuffle_vector(const std::string& name) {
  return source_path("tests/vectors/shuffle/" + name);
}

std::string plugin(const std::string& name) {
  return "--conf=spark.faro.plugins=" + build_path("tests/plugins/compare/compare_" + name + ".so");
}

Outcome compare(Texts arguments) {
  arguments.insert(arguments.begin(), "compare");
  return run_faro(arguments);
}

Json report_of(Texts arguments, int status = 0) {
  arguments.emplace_back("--json");
  const Outcome outcome = compare(arguments);
  EXPECT_EQ(outcome.status, status) << outcome.err;
  return Json::parse(outcome.out);
}

testing::AssertionResult has(const std::string& text, const Texts& words) {
  for (const std::string& word : words) {
    if (text.find(word) == std::string::npos) {
      return testing::AssertionFailure() << "no " << word << " in " << text.substr(0, 4000);
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult refused(const Texts& arguments, int status, const Texts& words) {
  const Outcome outcome = compare(arguments);
  if (outcome.status == status && outcome.out.empty()) return has(outcome.err, words);
  return testing::AssertionFailure() << "status " << outcome.status << ": " << outcome.err;
}

Json row_of(const Json& rows, const char* key, const std::string& value) {
  for (const Json& row : rows) {
    if (row.at(key) == value) return row;
  }
  throw std::out_of_range("no row for " + value);
}

double ratio_of(const Json& report, const std::string& label) {
  return row_of(report.at("codecs"), "label", label).at("ratio");
}

double number(const Json& json, const char* pointer) {
  return json.at(Json::json_pointer(pointer));
}

double seconds_for_a_byte(const Json& row, double bandwidth, double cores) {
  return (1 / number(row, "/compress_bytes_per_second/median") +
          1 / number(row, "/decompress_bytes_per_second/median")) /
             cores +
         1 / number(row, "/ratio") / bandwidth;
}

// Bytes that no codec can shorten.
std::string noise(std::size_t size) {
  std::mt19937 random(1);
  std::string bytes(size, ' ');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

std::string index_of(const std::vector<std::uint64_t>& sizes) {
  std::string index(8, '\0');
  std::uint64_t end = 0;
  for (const std::uint64_t size : sizes) {
    end += size;
    for (int shift = 56; shift >= 0; shift -= 8) index += static_cast<char>(end >> shift);
  }
  return index;
}

class Compare : public testing::Test {
 protected:
  // One map output as Spark lays it out, with `count` blocks that are all alike.
  std::uint64_t write_output(const std::string& name, const std::string& raw, std::size_t count) {
    const std::string block = run_faro({"compress"}, raw).out;
    folder.write(name + ".data", join(Texts(count, block), ""));
    folder.write(name + ".index", index_of(std::vector<std::uint64_t>(count, block.size())));
    return block.size() * count;
  }

  std::string copy_of(const std::string& vector, const std::string& name) const {
    fs::copy(shuffle_vector(vector), folder / name);
    return folder / name;
  }

  TempDir folder;
};

TEST_F(Compare, GivesTheRatioOfEachCodecAndTrialOnAFile) {
  const Json report = report_of({kText, "--conf=spark.io.compression.zstd.level=2"});
  const auto size = static_cast<double>(fs::file_size(kText));
  EXPECT_EQ(number(report, "/input/measured_bytes"), size);
  EXPECT_EQ(report["input"]["sampled"], false);
  Texts labels;
  for (const Json& row : report.at("codecs")) {
    labels.push_back(row.at("label"));
    Texts call{"compress", "--codec", row.at("codec"), kText};
    for (const auto& setting : row.at("settings").items()) {
      call.push_back("--conf=" + setting.key() + "=" + setting.value().get<std::string>());
    }
    const auto stored = static_cast<double>(run_faro(call).out.size());
    EXPECT_DOUBLE_EQ(number(row, "/ratio"), size / stored) << labels.back();
    for (const char* speed : {"compress_bytes_per_second", "decompress_bytes_per_second"}) {
      EXPECT_GT(row.at(speed).at("min"), 0);
      EXPECT_LE(row.at(speed).at("min"), row.at(speed).at("median"));
      EXPECT_LE(row.at(speed).at("median"), row.at(speed).at("max"));
    }
  }
  EXPECT_EQ(join(labels),
            "lz4 blockSize=32k, lz4 blockSize=128k, lz4 blockSize=512k, lzf, none, "
            "snappy blockSize=32k, snappy blockSize=64k, zstd level=-5, zstd level=1, "
            "zstd level=3, zstd level=6, zstd level=9, zstd level=2");
}

TEST_F(Compare, MeasuresAShuffleBlockByBlock) {
  const std::string raw = noise(200);
  const std::uint64_t stored = write_output("blocks/shuffle_0_0_0", raw, 50);
  const Json blocks = report_of({folder / "blocks"});
  EXPECT_EQ(number(blocks, "/input/measured_blocks"), 50);
  EXPECT_EQ(number(blocks, "/input/raw_bytes"), 10'000);
  EXPECT_DOUBLE_EQ(ratio_of(blocks, kLz4), 10'000 / static_cast<double>(stored));
  EXPECT_LT(ratio_of(blocks, "zstd level=9"), 1);
  EXPECT_EQ(blocks["advice"]["ranges"][0]["best"], "none");
  EXPECT_EQ(report_of({folder / "blocks/shuffle_0_0_0.data"})["input"]["measured_blocks"], 50);

  // The same bytes in one piece, under a name that only looks like a shuffle's.
  const Json file = report_of({folder.write("whole.data", join(Texts(50, raw), ""))});
  EXPECT_GT(ratio_of(file, kLz4), 10);
}

TEST_F(Compare, AdviceFollowsFromTheFigures) {
  const Json report = report_of({kText, "--bandwidth=400Mbit/s", "--cores=4"});
  const auto expect_best = [&](const std::string& label, double bandwidth) {
    const double best = seconds_for_a_byte(row_of(report["codecs"], "label", label), bandwidth, 4);
    for (const Json& row : report["codecs"]) {
      EXPECT_LE(best, seconds_for_a_byte(row, bandwidth, 4) * (1 + 1e-9))
          << label << " at " << bandwidth << " against " << row["label"];
    }
  };
  const Json& advice = report.at("advice");
  expect_best(advice["fastest"]["label"], 50e6);
  EXPECT_EQ(advice["present"]["label"], kLz4);
  EXPECT_EQ(advice["keep"], advice["best"] == advice["present"]);
  double from = 0;
  for (const Json& range : advice.at("ranges")) {
    EXPECT_EQ(range.at("from"), from);
    expect_best(range.at("best"), std::max(from, 1e-3));
    from = range.at("to").is_null() ? HUGE_VAL : number(range, "/to");
    expect_best(range.at("best"), from);
  }
  EXPECT_EQ(from, HUGE_VAL);
  EXPECT_GT(advice["ranges"].size(), 1U);
}

TEST_F(Compare, EndsWithLinesThatSetTheBestChoice) {
  const Outcome outcome = compare({kText, "--bandwidth=1kB/s"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(has(outcome.out, {"RATIO", "All of it was measured", "At 1 kB/s", "choice is zstd",
                                "below ", "The speeds are faro's, on this machine"}));
  EXPECT_TRUE(has(outcome.err, {"measuring 12 choices"}));
  const std::string lines = outcome.out.substr(outcome.out.rfind('#'));
  EXPECT_TRUE(has(lines, {"\nspark.shuffle.compress true\nspark.io.compression.codec zstd\n",
                          "\nspark.io.compression.zstd.level "}));
  const Outcome checked =
      run_faro({"conf", "--check", "--properties-file", folder.write("conf", lines)});
  EXPECT_EQ(checked.status, 0) << checked.err;
  EXPECT_EQ(checked.out.find("ignored"), std::string::npos);

  const Json random = report_of({folder.write("noise", noise(20)), "--bandwidth=1B/s"});
  EXPECT_EQ(random["advice"]["best"]["conf"], Json{"spark.shuffle.compress false"});
}

TEST_F(Compare, AdvisesToKeepWhatIsInUseAndBest) {
  // So slow a link leaves only the ratio, which is exact.
  const std::string random = folder.write("noise", noise(20));
  EXPECT_TRUE(has(compare({random, "--bandwidth=1B/s", "--conf=spark.shuffle.compress=false"}).out,
                  {"choice is none", "Keep it"}));
  write_output("stored/shuffle_0_0_0", noise(20), 2);
  const Json advice = report_of({folder / "stored", "--bandwidth=1B/s",
                                 "--conf=spark.io.compression.lz4.blockSize=128k"})["advice"];
  EXPECT_EQ(advice["present"]["label"], "lz4 blockSize=128k");
  EXPECT_EQ(advice["keep"], false);
}

TEST_F(Compare, ReplacesAPageOnlyByForce) {
  const std::string file = folder.write("file", "x");
  const std::string page = folder.write("page.html", "precious");
  fs::create_symlink(page, folder / "link.html");
  for (const std::string& name : {page, folder / "link.html"})
    EXPECT_TRUE(refused({file, "--html", name}, 2, {name, "--force"}));
  EXPECT_EQ(read_file(page), "precious");
  EXPECT_TRUE(refused({file, "--html", file, "--force"}, 2, {"is input"}));
  EXPECT_EQ(compare({file, "--html", page, "--force"}).status, 0);
  EXPECT_TRUE(has(read_file(page), {"</html>"}));
}

TEST_F(Compare, LeavesOutRecordsThatItMayHaveMisread) {
  using namespace std::string_literals;
  // ("tea", 2.5), in either byte order.
  write_output("tea/shuffle_0_0_0", "\3\1te\xe1\x0a\x40\4\0\0\0\0\0\0"s, 1);
  EXPECT_TRUE(has(report_of({folder / "tea"})["shuffles"][0].at("error"),
                  {"spark.kryo.unsafe=false", "--properties-file"}));
  EXPECT_EQ(report_of({folder / "tea", "--conf=spark.kryo.unsafe=false"})["shuffles"][0]["type"],
            "tuple<string,f64>");

  // (null, 5) starts as a row's size may.
  write_output("null/shuffle_0_0_0", "\0\2\5\0\0\0"s, 1);
  EXPECT_EQ(report_of({folder / "null", "--conf=spark.serializer=kryo"})["shuffles"][0]["type"],
            "tuple<null,i32>");
}

TEST_F(Compare, TakesOnlyBandwidthsThatAreClear) {
  const std::string file = folder.write("file", "x");
  for (const auto& [text, bytes] : {std::pair("200MB/s", 200e6),
                                    {" 10 gbit ", 1.25e9},
                                    {"1.5KiB/s", 1536},
                                    {"100Mbps", 12.5e6}}) {
    EXPECT_EQ(number(report_of({file, "--bandwidth", text}), "/advice/bytes_per_second"), bytes);
  }
  for (const std::string text : {"100", "100m", "10gb", "10Gb/s", "5MBps", "0MB/s", "-1MB/s",
                                 "1,5GB/s", "nanMB/s", "infB/s", "MB/s", "1MB/min"}) {
    EXPECT_TRUE(refused({file, "--bandwidth=" + text}, 2, {text, "10Gbit/s"}));
  }
}

TEST_F(Compare, MeasuresAStrangersCodecAndKnowsThatSparkLacksIt) {
  // Two bytes for rle, where the others' headers take more.
  const Texts call{folder.write("run", std::string(100, 'x')), plugin("rle"), "--bandwidth=1B/s"};
  const Json report = report_of(call);
  EXPECT_EQ(ratio_of(report, "rle"), 50);
  EXPECT_EQ(report["advice"]["best"]["codec"], "rle");
  EXPECT_NE(report["advice"]["best_in_spark"]["codec"], "rle");
  EXPECT_TRUE(has(compare(call).out, {"codec rle\n", "for Spark, which has no rle"}));
}

TEST_F(Compare, ACodecThatLosesBytesFailsAndIsNotAdvised) {
  // By its size, the one that drops a byte would win.
  const Texts call{folder.write("file", "abcd"), plugin("lossy"), "--bandwidth=1B/s"};
  const Json report = report_of(call, 1);
  EXPECT_TRUE(
      has(row_of(report["codecs"], "label", "lossy fault=changes").dump(), {"other bytes"}));
  EXPECT_TRUE(has(row_of(report["codecs"], "label", "lossy fault=drops").dump(), {"another size"}));
  EXPECT_EQ(ratio_of(report, "lossy fault=none"), 1);
  EXPECT_EQ(ratio_of(report, report["advice"]["best"]["label"]), 1);
  const Outcome text = compare(call);
  EXPECT_TRUE(has(text.out + text.err, {"FAILED", "faro check-plugin"}));
  EXPECT_EQ(text.out.find("was verified"), std::string::npos);
}

TEST_F(Compare, SamplesAllOverALargeFile) {
  const std::string file = folder.write("half", noise(4 * kMiB));
  fs::resize_file(file, 8 * kMiB);
  const Json report = report_of({file, "--sample=2m"});
  EXPECT_EQ(number(report, "/input/measured_bytes"), 2 * kMiB);
  EXPECT_EQ(number(report, "/input/raw_bytes"), 8 * kMiB);
  EXPECT_NEAR(ratio_of(report, kLz4), 2, 0.05);
  fs::resize_file(file, 100 * kGiB);
  EXPECT_TRUE(has(compare({file, "--sample=1m"}).out, {"100.0 GiB", "sampled: 1.0 MiB"}));
}

TEST_F(Compare, WeighsASampleOfShufflesByWhatItStandsFor) {
  // Two shuffles with equal stored sizes, of which one has many times the raw bytes.
  const std::string dense = noise(4000);
  const std::string loose = dense + std::string(60'000, '\0');
  const std::uint64_t stored = write_output("two/shuffle_0_0_0", dense, 1000) +
                               write_output("two/shuffle_1_0_0", loose, 930);
  const double raw = 4000.0 * 1000 + 64'000.0 * 930;
  const Json report = report_of({folder / "two", "--sample=2m"});
  EXPECT_EQ(report["input"]["sampled"], true);
  EXPECT_LE(number(report, "/input/measured_bytes"), 2 * kMiB);
  EXPECT_NEAR(number(report, "/input/raw_bytes"), raw, raw / 50);
  EXPECT_NEAR(ratio_of(report, kLz4), raw / static_cast<double>(stored), 0.2);
}

TEST_F(Compare, ReadsOnlyTheStartOfHugeBlocks) {
  folder.write("huge/shuffle_0_0_0.index", index_of({60 * kGiB, 0, 40 * kGiB}));
  folder.write("huge/shuffle_0_0_0.checksum.CRC32", std::string(24, '\0'));
  fs::resize_file(folder.write("huge/shuffle_0_0_0.data", ""), 100 * kGiB);
  const Json report = report_of({folder / "huge", "--sample=1m"});
  EXPECT_EQ(number(report, "/input/measured_bytes"), kMiB);
  EXPECT_EQ(number(report, "/input/raw_bytes"), 100 * kGiB);
  EXPECT_TRUE(has(report["shuffles"].dump(), {"DataFrame"}));
}

TEST_F(Compare, ComparesTheSerializersOnSparksRecords) {
  const Json kryo = report_of({shuffle_vector("kryo-none-unsafe-numbers")})["shuffles"].at(0);
  EXPECT_EQ(kryo.at("written_with"), "kryo");
  EXPECT_EQ(kryo.at("records"), 19);
  const auto bytes = [&](const std::string& name) {
    return number(row_of(kryo.at("serializers"), "serializer", name), "/raw_bytes_per_record");
  };
  EXPECT_EQ(bytes("kryo"), 266.0 / 19);  // What Spark wrote.
  EXPECT_EQ(bytes("packed"), 12);
  EXPECT_GT(bytes("java"), 100);
  EXPECT_GT(bytes("capnp"), 12);

  EXPECT_TRUE(has(compare({shuffle_vector("java-lz4-bypass-numbers")}).out,
                  {"not in Spark", "spark.serializer org.apache.spark.serializer.KryoSerializer"}));
  const Json objects = report_of({shuffle_vector("java-zstd-bypass-objects")})["shuffles"].at(0);
  EXPECT_TRUE(has(objects.at("type"), {"dynamic"}));
  EXPECT_FALSE(row_of(objects.at("serializers"), "serializer", "java").contains("error"));

  const std::string safe = shuffle_vector("kryo-zstd-bypass-safe");
  EXPECT_TRUE(has(compare({safe}).out, {"Not compared", "--properties-file", "RATIO"}));
  EXPECT_TRUE(has(compare({safe, "--properties-file", safe + "/conf.properties"}).out,
                  {"written with kryo", "Keep kryo"}));
}

TEST_F(Compare, ReadsFarosShufflesByTheirSidecars) {
  for (const std::string manager : {"sort", "hash"}) {
    const std::string scratch = folder / manager;
    const Outcome job = run_faro(
        {"run", "wordcount", folder.write("text", "to be or not to be\n"), scratch + "-counts",
         "--master=local[1]", "--partitions=1", "--min-partitions=1",
         "--conf=spark.local.dir=" + scratch, "--conf=spark.faro.scratch.keep=true",
         "--conf=spark.shuffle.manager=" + manager, "--conf=spark.io.compression.codec=snappy"});
    ASSERT_EQ(job.status, 0) << job.err;
    const Json report = report_of({scratch});
    EXPECT_EQ(report["input"]["codecs"], Json{"snappy"});
    EXPECT_DOUBLE_EQ(ratio_of(report, "snappy blockSize=32k"),
                     45 / number(report, "/input/stored_bytes"));
    EXPECT_EQ(report["shuffles"][0]["type"], "tuple<string,i64>");
    EXPECT_EQ(report["shuffles"][0]["records"], 4);
  }
}

TEST_F(Compare, ThePageStandsAloneAndNamesStayText) {
  const std::string file = folder.write("<img src=x onerror='a&b'>\"\xff\n", "some bytes");
  const Json report = report_of({file, "--html", folder / "page.html"});
  EXPECT_TRUE(has(report["input"]["paths"][0], {"<img src=x onerror='a&b'>\""}));
  const std::string page = read_file(folder / "page.html");
  EXPECT_TRUE(is_utf8(page));
  EXPECT_TRUE(has(page, {"&lt;img src=x onerror=&#39;a&#38;b&#39;&gt;", "<circle", "<polyline",
                         "Ratio against compression speed", "Total time against bandwidth",
                         "spark.shuffle.compress ", "</html>"}));
  for (const char* unwanted : {"<img", "<script", "<link", "href", "url(", "://", "nan,", "inf,"}) {
    EXPECT_EQ(page.find(unwanted), std::string::npos) << unwanted;
  }
}

TEST_F(Compare, SaysThatAFileIsCompressedAlready) {
  EXPECT_TRUE(has(compare({source_path("tests/vectors/codec/eventlog.zstd")}).out,
                  {"looks compressed with zstd"}));
}

TEST_F(Compare, RefusesEmptyAndUnreadableInput) {
  EXPECT_TRUE(refused({folder.path()}, 1, {"no shuffle files"}));
  EXPECT_TRUE(refused({folder / "lost"}, 1, {"lost", "No such file"}));
  EXPECT_TRUE(refused({folder.write("nothing", "")}, 1, {"nothing is empty"}));
  EXPECT_TRUE(refused({shuffle_vector("kryo-lz4-bypass-empty")}, 1, {"is empty"}));
  EXPECT_TRUE(refused({"/dev/zero"}, 1, {"a device"}));
  EXPECT_TRUE(refused({kText, folder.path()}, 2, {"one plain file"}));
  EXPECT_TRUE(refused({kText, "--cores=0"}, 2, {"--cores"}));
  EXPECT_TRUE(refused({kText, "--sample=1"}, 2, {"--sample"}));
  EXPECT_TRUE(refused({kText, "--conf=spark.io.compression.zstd.level=x"}, 2, {"zstd.level"}));

  const std::string file = folder.write("precious", "data");
  EXPECT_TRUE(refused({file, "--html", folder / "./precious"}, 2, {"is input"}));
  EXPECT_EQ(read_file(file), "data");
  const Outcome no_page = compare({file, "--html", folder / "lost/page.html"});
  EXPECT_EQ(no_page.status, 1);
  EXPECT_TRUE(has(no_page.err, {"lost/page.html"}));
}

TEST_F(Compare, RefusesDamagedShuffles) {
  const std::string copy = copy_of("java-lz4-sort-combined", "copy");
  const std::string data = copy + "/shuffle_0_0_0.data";
  std::string bytes = read_file(data);
  bytes[40] ^= 1;
  write_file(data, as_bytes(bytes));
  EXPECT_TRUE(refused({copy}, 1, {"shuffle_0_0_0.data, partition 0", "checksum"}));
  fs::remove(copy + "/shuffle_0_0_0.checksum.ADLER32");
  EXPECT_TRUE(refused({copy}, 1, {"shuffle_0_0_0.data, partition 0", "lz4 stream"}));
  fs::resize_file(data, 50);
  EXPECT_TRUE(refused({copy}, 1, {"cut short"}));
  fs::remove(copy + "/shuffle_0_0_0.index");
  EXPECT_TRUE(refused({data}, 1, {"index is missing"}));
}

}  // namespace
}  // namespace faro::test
