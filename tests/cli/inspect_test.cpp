#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "inspect_calls.h"
#include "support/paths.h"
#include "support/process.h"

namespace faro::test {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;  // Contents by name.

const std::string kData = "shuffle_0_0_0.data";
const std::string kIndex = "shuffle_0_0_0.index";
const std::string kAdler = "shuffle_0_0_0.checksum.ADLER32";

std::string shuffle_vector(const std::string& name) {
  return source_path("tests/vectors/shuffle/" + name);
}
std::string serde_vector(const std::string& name) {
  return source_path("tests/vectors/serde/" + name);
}
std::string expected_of(const std::string& name) {
  return read_file(shuffle_vector(name) + "/expected.jsonl");
}

Texts sorted_lines(const std::string& text) {
  Texts lines = split_list(text, '\n');
  std::ranges::sort(lines);
  return lines;
}

Files files_in(const std::string& folder) {
  Files files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (entry.is_regular_file() && name.starts_with("shuffle_"))
      files[name] = read_file(entry.path());
  }
  return files;
}

std::string text_after(const std::string& line, const std::string& key) {
  const std::size_t start = line.find('"' + key + "\":\"");
  if (start == std::string::npos) return {};
  const std::size_t value = start + key.size() + 4;
  return line.substr(value, line.find('"', value) - value);
}

std::string objects_of(const std::string& expected) {
  std::string lines;
  for (const std::string& line : split_list(read_file(serde_vector(expected)), '\n')) {
    lines += "{" + line.substr(line.find("\"value\":")) + "\n";
  }
  return lines;
}

class Inspect : public testing::Test {
 protected:
  std::string put(const std::string& place, const Files& files) const {
    for (const auto& [name, content] : files) folder.write(place + "/" + name, content);
    return folder / place;
  }

  // Counts the words in two partitions, and returns the scratch folder that this leaves.
  std::string faro_shuffle(const std::string& settings,
                           const std::string& text = "to be or not to be\n",
                           const std::string& master = "local[1]") {
    const std::string name = std::to_string(++runs);
    const std::string scratch = folder / ("scratch" + name);
    const Outcome outcome =
        run_faro(with_settings({"run", "wordcount", folder.write("text" + name, text),
                                folder / ("counts" + name), "--master", master, "--partitions=2",
                                "--min-partitions=1", "--conf=spark.local.dir=" + scratch},
                               "faro.scratch.keep=true " + settings));
    EXPECT_TRUE(ends(outcome, 0, {"will stay in " + scratch}));
    return scratch;
  }

  // Each byte of each file is changed, and each file is cut at each length. The copies lie side by
  // side, so that one run judges them all.
  void expect_all_damage_found(const Files& files) {
    const std::string root = "damaged" + std::to_string(++runs);
    const Texts records = sorted_lines(inspect({"--records", put(root + "-not", files)}).out);
    ASSERT_FALSE(records.empty());
    std::size_t copies = 0;
    for (const auto& [name, content] : files) {
      for (std::size_t i = 0; i < content.size(); ++i) {
        Files copy = files;
        copy[name][i] = static_cast<char>(content[i] ^ (1 << i % 8));
        put(fmt::format("{}/copy{}", root, copies++), copy);
        copy[name].resize(i);
        put(fmt::format("{}/copy{}", root, copies++), copy);
      }
    }
    const std::string verdict = fmt::format("faults in {0} of {0} map outputs", copies);
    EXPECT_TRUE(ends(inspect({folder / root}), 1, {verdict}));
    const Outcome outcome = inspect({"--records", folder / root});
    EXPECT_TRUE(ends(outcome, 1, {verdict}));
    for (const std::string& line : sorted_lines(outcome.out)) {
      ASSERT_TRUE(std::ranges::binary_search(records, line)) << line;
    }
  }

  TempDir folder;
  int runs = 0;
};

TEST_F(Inspect, PrintsEveryShuffleVector) {
  // Without reference tracking, these bytes are the same words with U+0001 before each.
  const std::set<std::string> only_words{"autokryo-lz4-sort-combined", "kryo-lz4-unsafe-spills",
                                         "kryo-snappy-unsafe-spills"};
  std::size_t cases = 0;
  for (const auto& entry : fs::directory_iterator(shuffle_vector(""))) {
    const std::string name = entry.path().filename();
    const std::string index = entry.path() / kIndex;
    const std::string conf = entry.path() / "conf.properties";
    const std::string expected = expected_of(name);
    EXPECT_TRUE(prints(inspect({"--records", index, "--properties-file", conf}), expected)) << name;
    EXPECT_TRUE(ends(inspect({index, "--properties-file", conf}), 0,
                     {fmt::format("records {}\n", std::ranges::count(expected, '\n'))}))
        << name;
    // Kryo's own settings are all that cannot be recognised.
    const bool plain = read_file(conf).find("spark.kryo.") == std::string::npos;
    const bool sure = plain && !only_words.contains(name);
    EXPECT_TRUE(prints(inspect({"--records", entry.path()}), sure ? expected : "", sure ? 0 : 1))
        << name;
    if (only_words.contains(name)) {
      EXPECT_TRUE(prints(inspect({"--records", entry.path()}, "serializer=kryo"), expected))
          << name;
    }
    EXPECT_TRUE(ends(inspect({entry.path()}), 0)) << name;
    ++cases;
  }
  EXPECT_EQ(cases, 18U);
}

TEST_F(Inspect, PrintsEverySerdeVector) {
  const Texts cases = split_list(read_file(serde_vector("index.jsonl")), '\n');
  EXPECT_EQ(cases.size(), 29U);
  for (const std::string& line : cases) {
    Texts call{"--objects", serde_vector(text_after(line, "stream")),
               "--conf=spark.faro.plugins=" + build_path("tests/plugins/example/registrator.so")};
    std::string settings = "kryo.registrator=example";
    for (const std::string key :
         {"kryo.unsafe", "kryo.referenceTracking", "kryo.classesToRegister"}) {
      const std::string value = text_after(line, "spark." + key);
      if (!value.empty()) settings += fmt::format(" {}={}", key, value);
    }
    const std::string expected = objects_of(text_after(line, "expected"));
    EXPECT_TRUE(prints(inspect(call, settings), expected)) << line;
    settings += " serializer=" + text_after(line, "spark.serializer");
    EXPECT_TRUE(prints(inspect(call, settings), expected)) << line;
  }
}

TEST_F(Inspect, ObjectsMayBeCompressedOrPiped) {
  for (const std::string codec : {"lz4", "snappy", "zstd", "lzf", "none"}) {
    const std::string stream =
        run_faro({"compress", "--codec", codec, serde_vector("many.java.bin")}).out;
    EXPECT_TRUE(prints(inspect({"--objects", "-"}, "local.dir=" + folder.path(), stream),
                       objects_of("many.jsonl")));
  }
  EXPECT_TRUE(fs::is_empty(folder.path()));
  EXPECT_TRUE(prints(inspect({"--objects", folder.write("empty", "")}), ""));
}

TEST_F(Inspect, BadObjectStreamsPrintNothingAndSayWhy) {
  const std::string java = read_file(serde_vector("strings.java.bin"));
  struct Case {
    std::string path, settings, cause;
  };
  for (const Case& each : std::vector<Case>{
           {folder.write("cut", java.substr(0, java.size() - 1)), "", "at byte"},
           {serde_vector("objects.kryo.bin"), "", "example.Point"},
           {serde_vector("objects.kryo-registered.bin"), "", "id 44"},
           {serde_vector("boxed.kryo-safe.bin"), "", "spark.kryo.unsafe=false"},
           {serde_vector("boxed.kryo.bin"), "serializer=java", "at byte 0"},
           {serde_vector("boxed.java.bin"), "serializer=kryo", "starts as java does"}}) {
    const Outcome outcome = inspect({"--objects", each.path}, each.settings);
    EXPECT_TRUE(ends(outcome, 1, {each.path, each.cause}));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(Inspect, DescribesFormatSizesAndSkew) {
  EXPECT_TRUE(
      ends(inspect({shuffle_vector("kryo-none-unsafe-numbers/" + kAdler)}), 0,
           {"serializer kryo (recognised)", "codec none", "201 (183 empty)", "stored 266 bytes",
            "21.16 times the mean", "ADLER32: verified", " 2 28 28 2\n"}));
}

TEST_F(Inspect, SettingsYieldOnlyWhereSparkDepartsFromThem) {
  const auto with = [](const std::string& name, const std::string& settings) {
    return inspect({shuffle_vector(name)}, settings);
  };
  EXPECT_TRUE(ends(with("autokryo-lz4-sort-combined", "serializer=java"), 0,
                   {"serializer kryo", "records 59"}));
  EXPECT_TRUE(
      ends(with("java-none-bypass-strings", "io.compression.codec=zstd"), 0, {"codec none"}));
  EXPECT_TRUE(ends(with("java-none-bypass-strings", "shuffle.compress=true"), 1, {"lz4 stream"}));
  for (const std::string wrong :
       {"serializer=kryo", "io.compression.codec=zstd", "shuffle.compress=false"}) {
    EXPECT_TRUE(ends(with("java-lz4-sort-combined", wrong), 1, {wrong.substr(0, wrong.find('='))}));
  }
}

TEST_F(Inspect, CountsAndPrintsTheRowsOfADataFrame) {
  using namespace std::string_literals;
  const auto shuffle_of = [&](const std::string& rows) {
    const std::string data = run_faro({"compress"}, rows).out;
    const std::string index = std::string(23, '\0') + static_cast<char>(data.size());
    return put("rows", {{kData, data}, {kIndex, index}});
  };
  const std::string rows = "\0\0\0\x08"s + "abcdefgh" + "\0\0\0\0"s;
  EXPECT_TRUE(
      ends(inspect({shuffle_of(rows)}, "serializer=kryo"), 0, {"DataFrame rows", "records 2"}));
  EXPECT_TRUE(prints(inspect({"--records", shuffle_of(rows)}),
                     R"({"partition":1,"row":{"bytes":"6162636465666768"}})"
                     "\n"
                     R"({"partition":1,"row":{"bytes":""}})"
                     "\n"));
  EXPECT_TRUE(
      ends(inspect({shuffle_of(rows + "\x7f\xff\xff\xf8")}), 1, {"rows, at byte 16", "cut short"}));
}

TEST_F(Inspect, AFaultGivesItsPlaceAndStopsTheRecords) {
  const std::string expected = expected_of("kryo-none-unsafe-numbers");
  Files files = files_in(shuffle_vector("kryo-none-unsafe-numbers"));
  files[kData][30] ^= 1;
  const Outcome outcome = inspect({"--records", put("changed", files)});
  EXPECT_TRUE(prints(outcome, expected.substr(0, expected.find(R"({"partition":2,)")), 1));
  EXPECT_TRUE(ends(outcome, 1, {kData + ", partition 2, at byte 28", "checksum"}));
  EXPECT_TRUE(ends(inspect({folder / "changed"}), 1, {"FAILED for 1", "records unknown"}));

  files[kData].resize(60);
  EXPECT_TRUE(
      ends(inspect({put("cut", files)}), 1, {kData + ", partition 49, at byte 60", "cut short"}));
  for (const std::string& lost : {kData, kIndex}) {
    Files rest = files;
    rest.erase(lost);
    EXPECT_TRUE(ends(inspect({put("no-" + lost + "-here", rest)}), 1, {lost + " is missing"}));
  }
}

TEST_F(Inspect, WithoutChecksumsItSaysSoAndStillDecodes) {
  Files files = files_in(shuffle_vector("java-lz4-sort-combined"));
  files.erase(kAdler);
  EXPECT_TRUE(ends(inspect({put("whole", files)}), 0, {"can go unnoticed"}));
  files[kData][0] ^= 1;
  EXPECT_TRUE(ends(inspect({put("changed", files)}), 1, {"partition 0, at byte 0: lz4 stream"}));
}

TEST_F(Inspect, FindsAllDamageInSparksFiles) {
  expect_all_damage_found(files_in(shuffle_vector("kryo-lzf-bypass-doubles")));
}

TEST_F(Inspect, FindsAllDamageInFarosFiles) {
  expect_all_damage_found(files_in(faro_shuffle("shuffle.compress=false")));
  expect_all_damage_found(files_in(faro_shuffle("shuffle.compress=false shuffle.manager=hash")));
}

TEST_F(Inspect, GathersAMapsFilesFromSparksHashedFolders) {
  const auto scatter = [&](const std::string& name, const std::string& stem, const Texts& places) {
    std::size_t next = 0;
    for (const auto& [file, content] : files_in(shuffle_vector(name))) {
      folder.write(places.at(next++) + "/" + stem + file.substr(file.find('.')), content);
    }
  };
  scatter("java-lz4-sort-combined", "shuffle_2_10_0",
          {"a/blockmgr-1/15", "a/blockmgr-1/0c", "a/blockmgr-1/30"});
  scatter("java-lz4-sort-spills", "shuffle_10_0_0",
          {"a/blockmgr-1/15", "b/blockmgr-2/0c", "a/blockmgr-1/0d"});
  scatter("java-lz4-sort-combined", "shuffle_2_9_0",
          {"a/blockmgr-1/01", "a/blockmgr-1/11b", "a/blockmgr-1/11b"});
  folder.write("a/blockmgr-1/0c/shuffle_2_11_0.data.5c1f-unfinished", "x");
  folder.write("a/blockmgr-1/0c/rdd_1_0", "x");
  const std::string combined = expected_of("java-lz4-sort-combined");

  EXPECT_TRUE(prints(inspect({"--records", folder / "a", folder / "b"}),
                     combined + combined + expected_of("java-lz4-sort-spills")));
  EXPECT_TRUE(ends(inspect({folder / "a", "--shuffle=2"}), 0, {"map outputs 2", "records 118"}));
  EXPECT_TRUE(ends(inspect({folder / "a"}), 1, {"shuffle_10_0_0.data is missing", "1 of 3"}));
  EXPECT_TRUE(ends(inspect({folder / "a/blockmgr-1/30/shuffle_2_10_0.index"}), 0,
                   {"map outputs 1", "records 59", "ADLER32: verified"}));

  // Another application has files of the same names.
  scatter("java-lz4-sort-spills", "shuffle_2_10_0",
          {"a/blockmgr-3/15", "a/blockmgr-3/0c", "a/blockmgr-3/30"});
  EXPECT_TRUE(ends(inspect({folder / "a", "--shuffle=2"}), 0,
                   {"blockmgr-1\n", "records 118", "blockmgr-3\n", "records 220"}));
}

TEST_F(Inspect, ReadsFarosShufflesByTheirSidecars) {
  const Texts expected{R"({"partition":0,"key":"b","value":2})",
                       R"({"partition":1,"key":"a","value":1})"};
  for (const std::string settings :
       {"", "serializer=capnp shuffle.manager=hash", "serializer=java io.compression.codec=zstd",
        "serializer=kryo kryo.unsafe=false shuffle.checksum.algorithm=CRC32C"}) {
    const std::string scratch = faro_shuffle(settings, "b a b");
    // The sidecar wins over the settings.
    const Outcome outcome =
        inspect({"--records", scratch}, "serializer=java io.compression.codec=lzf");
    EXPECT_EQ(sorted_lines(outcome.out), expected) << settings << outcome.err;
    EXPECT_TRUE(
        ends(inspect({scratch}), 0, {"(from the sidecar)", "tuple<string,i64>", "records 2"}));
  }
  const Files hash =
      files_in(faro_shuffle("shuffle.manager=hash", "b a b", "local-cluster[1,1,256]"));
  ASSERT_TRUE(hash.contains("shuffle_0_0_0.faro"));
  EXPECT_EQ(sorted_lines(inspect({"--records", put("hash", hash) + "/shuffle_0_0_0.faro"}).out),
            expected);
}

// Release 1.0 wrote these files, which must never be written again. Two maps counted the words of
// "to be or not to be" and of "to Zürich" into three partitions.
TEST_F(Inspect, GoldenShufflesStayReadable) {
  for (const std::string name :
       {"sort-packed-lz4", "sort-java-snappy", "hash-capnp-zstd", "hash-kryo-lzf"}) {
    const std::string shuffle = source_path("tests/cli/golden/" + name);
    const Outcome outcome = inspect({"--records", shuffle});
    EXPECT_EQ(outcome.status, 0) << name << outcome.err;
    EXPECT_EQ(sorted_lines(outcome.out), (Texts{R"({"partition":0,"key":"or","value":1})",
                                                R"({"partition":1,"key":"Zürich","value":1})",
                                                R"({"partition":1,"key":"be","value":2})",
                                                R"({"partition":1,"key":"not","value":1})",
                                                R"({"partition":2,"key":"to","value":1})",
                                                R"({"partition":2,"key":"to","value":2})"}))
        << name;
  }
}

// Release 1.1 wrote these files, with one block of each codec.
TEST_F(Inspect, ShowsWhatAutoChose) {
  const std::string shuffle = source_path("tests/cli/golden/sort-packed-auto");
  EXPECT_TRUE(ends(inspect({shuffle}), 0,
                   {"codec auto (from the sidecar)", "auto chose lz4 for ", ", none for ",
                    ", zstd for ", "verified"}));
  std::string records;
  int value = 0;
  for (const std::string_view codec : {"none", "lz4", "zstd"}) {
    records += R"({"partition":0,"key":")";
    for (int i = 0; i < 100; ++i) records += codec;
    records += R"(","value":)" + std::to_string(value++) + "}\n";
  }
  EXPECT_EQ(inspect({"--records", shuffle}).out, records);
  EXPECT_TRUE(ends(inspect({faro_shuffle("")}), 0, {"auto chose none for "}));
}

TEST_F(Inspect, TheCapnpToolReadsAShuffleWithTheSchemaOfItsType) {
  const Files files = files_in(faro_shuffle("serializer=capnp shuffle.compress=false", "b a b"));
  const std::string schema =
      folder.write("words.capnp", run_faro({"schema", "tuple<string,i64>"}).out);
  const Outcome decoded = run({"capnp", "decode", "--short", schema, "Record"}, files.at(kData));
  EXPECT_TRUE(ends(decoded, 0, {R"("b", second = 2)", R"("a", second = 1)"}));
  EXPECT_TRUE(ends(run_faro({"schema", "tuple<string,long>"}), 2, {"long"}));
  EXPECT_TRUE(ends(run_faro({"schema", "i64", "--serializer=java"}), 1, {"has no schemas"}));
}

TEST_F(Inspect, TellsAWrongCallFromAFailure) {
  const std::string shuffle = shuffle_vector("java-lz4-sort-combined");
  EXPECT_TRUE(ends(inspect({}), 2, {"PATH"}));
  EXPECT_TRUE(ends(inspect({shuffle + "/expected.jsonl"}), 2, {"--objects"}));
  EXPECT_TRUE(ends(inspect({"--objects", shuffle}), 2, {"not a folder"}));
  EXPECT_TRUE(ends(inspect({"--objects", "--records", shuffle + "/" + kData}), 2));
  EXPECT_TRUE(ends(inspect({shuffle, "--shuffle=first"}), 2, {"--shuffle"}));
  EXPECT_TRUE(ends(inspect({shuffle}, "io.compression.codec=gzip"), 2, {"snappy"}));
  EXPECT_TRUE(ends(inspect({shuffle, "--shuffle=1"}), 1, {"shuffle 1"}));
  EXPECT_TRUE(ends(inspect({folder / "lost.index"}), 1, {"No such file"}));
  EXPECT_TRUE(ends(inspect({folder.path()}), 1, {"spark.faro.scratch.keep"}));
}

}  // namespace
}  // namespace faro::test
