// Which files are read, in which formats and by which settings, and what happens if they change.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "faro/base/text.h"
#include "faro/faro.h"
#include "faro/io/compressed_files.h"
#include "support/errors.h"
#include "support/paths.h"
#include "support/process.h"
#include "text/line_buffer.h"

namespace faro::test::input {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using Lines = std::vector<std::string>;

constexpr const char* kDelimiter = "spark.hadoop.textinputformat.record.delimiter";
constexpr const char* kRecursive =
    "spark.hadoop.mapreduce.input.fileinputformat.input.dir.recursive";

Conf local() { return Conf().set("spark.master", "local[2]"); }

Lines numbered(const char* word, int count) {
  Lines lines;
  for (int i = 0; i < count; ++i) lines.push_back(fmt::format("{}{:05}", word, i));
  return lines;
}

std::string joined(const Lines& lines) { return join(lines, "\n") + "\n"; }

class Input : public testing::Test {
 protected:
  Lines read(const std::string& name) { return sc.text_file(dir / name).collect(); }
  Lines read(const std::string& name, const Conf& conf) const {
    return Context(conf).text_file(dir / name).collect();
  }
  // Each file has its own name as its line.
  void make(const Lines& names) const {
    for (const std::string& name : names) dir.write(name, name + "\n");
  }
  testing::AssertionResult refuses(const std::string& name, const std::string& bytes,
                                   std::string_view cause) {
    fs::remove(dir / name);  // Overwriting it would wait for the disk.
    const std::string path = dir.write(name, bytes);
    return fails_with(ErrorCode::bad_data, {path, cause}, [&] { read(name); });
  }

  TempDir dir;
  Context sc{local()};
};

TEST_F(Input, FirstDoesNotFailOnALaterLineThatIsNoText) {
  const auto lines = sc.text_file(dir.write("in",
                                            "good\nb\xff"
                                            "d\n"),
                                  1);
  EXPECT_EQ(lines.first(), "good");
  EXPECT_TRUE(fails_with(ErrorCode::bad_data, {"UTF-8", "byte 6"}, [&] { lines.take(2); }));
}

TEST_F(Input, AGlobMatchesCharactersAndNotBytes) {
  make({"d-a", "d-ab", "d-é", "d-ü", "d-😀", "d-]"});
  EXPECT_EQ(read("d-?"), (Lines{"d-]", "d-a", "d-é", "d-ü", "d-😀"}));
  EXPECT_EQ(read("d-??"), Lines{"d-ab"});
  EXPECT_EQ(read("d-[éa]"), (Lines{"d-a", "d-é"}));
  EXPECT_EQ(read("d-[à-ï]"), Lines{"d-é"});
  EXPECT_EQ(read("d-[!]é]"), (Lines{"d-a", "d-ü", "d-😀"}));
  EXPECT_EQ(read("*[[:alpha:]]*b"), Lines{"d-ab"});
  EXPECT_EQ(read(R"(d-{\],{é,a}})"), (Lines{"d-]", "d-a", "d-é"}));
}

TEST_F(Input, TwoStarsReadEveryDepthOnce) {
  make({"a/b/x.txt", "a/b/y.log", "a/x.txt", "x.txt", "_temporary/x.txt", "a/.git/x.txt"});
  EXPECT_EQ(read("**/*.txt"), (Lines{"a/b/x.txt", "a/x.txt", "x.txt"}));
  EXPECT_EQ(read("**/b"), (Lines{"a/b/x.txt", "a/b/y.log"}));
  for (const char* all : {"**", "**/*", "**/", "**/**/*"})
    EXPECT_EQ(sc.text_file(dir / all).count(), 4) << all;
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"** alone"}, [&] { read("**.txt"); }));
  fs::create_directory_symlink("..", dir / "a/b/up");
  for (const char* all : {"**", "**/x.txt"})
    EXPECT_TRUE(fails_with(ErrorCode::io, {"a/b/up", "link"}, [&] { read(all); }));
}

TEST_F(Input, ReadsNestedFoldersAndThoseOfPartitionBy) {
  make({"in/_day=0/h=1/part", "in/_day=1/h=1/part", "in/_SUCCESS", "in/_temporary/0/part"});
  const Lines all{"in/_day=0/h=1/part", "in/_day=1/h=1/part"};
  EXPECT_TRUE(fails_with(ErrorCode::io, {"_day=0", kRecursive}, [&] { read("in"); }));
  EXPECT_EQ(read("in", local().set(kRecursive, "true")), all);
  EXPECT_EQ(read("in/*", local().set("spark.hadoop.mapred.input.dir.recursive", "true")), all);
  EXPECT_EQ(read("in/**"), all);

  sc.parallelize({1, 2}, 2).save_as_object_file(dir / "saves/a/one");
  sc.parallelize({3}, 1).save_as_object_file(dir / "saves/b");
  EXPECT_EQ(Context(local().set(kRecursive, "true")).object_file<int>(dir / "saves").collect(),
            (std::vector{1, 2, 3}));
}

Lines split_at(std::string_view text, std::string_view delimiter) {
  Lines records;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(delimiter), text.size());
    records.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + delimiter.size()));
  }
  return records;
}

TEST_F(Input, NoSplitLosesOrRepeatsADelimitedRecord) {
  std::mt19937 random(1);
  for (const std::string& delimiter : {";"s, "\n\n"s, "\r\n"s, "aba"s, "€"s, "\0"s}) {
    Context delimited(local().set(kDelimiter, delimiter));
    for (int round = 0; round < 40; ++round) {
      // Some rounds have records that end around the edges of the reader's buffers.
      const std::string filler(round % 8 == 0 ? (round % 16 == 0 ? 128 : 16) * kKiB - 2 : 1, 'x');
      const Lines pieces{delimiter, delimiter, "a", "b", "\n", "\r", filler};
      std::string text;
      for (auto count = random() % 30; count > 0; --count) text += pieces[random() % pieces.size()];
      const std::string path = dir.write("in", (round % 3 == 0 ? "\xef\xbb\xbf" : "") + text);
      const std::size_t partitions = 1 + random() % 40;
      ASSERT_TRUE(delimited.text_file(path, partitions).collect() == split_at(text, delimiter))
          << quote(text) << " at " << quote(delimiter) << " in " << partitions;
    }
  }
}

TEST_F(Input, ExecutorsGetTheDelimiterOfAPropertiesFile) {
  const std::string conf = dir.write("conf", kDelimiter + " ${env:FARO_MARK}\\n\n"s);
  const std::string in = dir.write("in.gz", run({"gzip"}, "a\nb;\nc;d;\n").out);
  const Outcome outcome =
      run({"env", "FARO_MARK=;", build_path("bin/faro"), "run", "lines", in, dir / "out",
           "--properties-file", conf, "--master", "local-cluster[1,1,256]"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(read_file(dir / "out/part-00000"), "a\nb\nc;d\n");
  const Outcome shown =
      run({"env", "FARO_MARK=;", build_path("bin/faro"), "conf", "--properties-file", conf});
  EXPECT_NE(shown.out.find(R"(";\n")"), std::string::npos) << shown.out;
}

TEST_F(Input, RefusesTheKeysThatItCannotHonour) {
  make({"in"});
  for (const char* assignment :
       {"spark.files.ignoreCorruptFiles=true", "spark.files.ignoreMissingFiles=true",
        "spark.hadoop.mapreduce.input.pathFilter.class=a.Filter",
        "spark.hadoop.mapreduce.input.linerecordreader.line.maxlength=100",
        "spark.hadoop.mapred.linerecordreader.maxlength=100",
        "spark.hadoop.textinputformat.record.delimiter=", "textinputformat.record.delimiter=;"}) {
    Conf conf = local();
    conf.assign(assignment);
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {split_list(assignment, '=')[0]},
                           [&] { read("in", conf); }));
    EXPECT_EQ(run_faro({"conf", "--check", "--conf", assignment}).status, 2) << assignment;
  }
  Conf cluster = local();
  cluster.load_file(dir.write("conf", R"(
    spark.files.ignoreCorruptFiles false
    spark.sql.files.ignoreCorruptFiles true
    spark.hadoop.mapreduce.fileoutputcommitter.algorithm.version 2
    spark.hadoop.mapreduce.output.fileoutputformat.compress.codec a.Codec
    spark.driver.extraJavaOptions -Dlog=${env:FARO_TEST_UNSET})"));
  EXPECT_EQ(read("in", cluster), Lines{"in"});
}

TEST_F(Input, SplitsByHadoopsSizes) {
  dir.write("in/a", joined(numbered("line", 100)));
  dir.write("in/b", "");
  const auto partitions = [&](const char* key, const char* value) {
    return Context(local().set(key, value)).text_file(dir / "in", 4).num_partitions();
  };
  EXPECT_EQ(partitions("spark.hadoop.mapreduce.input.fileinputformat.split.minsize", "500"), 2);
  EXPECT_EQ(partitions("spark.hadoop.fs.local.block.size", "100"), 10);
  EXPECT_EQ(partitions("spark.hadoopRDD.ignoreEmptySplits", "false"), 5);
}

TEST_F(Input, SavesTextWithHadoopsOutputCodec) {
  const std::string key = "spark.hadoop.mapreduce.output.fileoutputformat.compress";
  const auto save = [&](const Conf& conf) {
    Context(conf).parallelize({"a"}, 1).save_as_text_file(dir / "out");
  };
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"DefaultCodec", "GzipCodec"},
                         [&] { save(local().set(key, "true")); }));
  save(local().set(key, "true").set(key + ".codec", "org.apache.hadoop.io.compress.GzipCodec"));
  EXPECT_EQ(run({"gzip", "-dc", dir / "out/part-00000.gz"}).out, "a\n");
}

TEST_F(Input, AFileThatIsReplacedOrRewrittenIsAnError) {
  const std::string old = joined(numbered("old", 5000));
  const auto notices = [&](const std::function<void()>& change) {
    const std::string path = dir.write("in", old);
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(1));
    const auto lines = sc.text_file(path);
    const auto files = sc.whole_text_files(path);
    change();
    return fails_with(ErrorCode::io, {path, "replaced"}, [&] { lines.count(); }) &&
           fails_with(ErrorCode::io, {path, "replaced"}, [&] { files.count(); });
  };
  EXPECT_TRUE(notices([&] { fs::rename(dir.write("next", old + "more\n"), dir / "in"); }));
  EXPECT_TRUE(notices([&] { std::ofstream(dir / "in") << joined(numbered("new", 9000)); }));
  EXPECT_TRUE(notices([&] { std::fstream(dir / "in").seekp(20'000) << "x"; }));
}

TEST_F(Input, AFileThatIsRewrittenWhileItIsReadIsAnError) {
  const std::string path = dir.write("in", joined(numbered("old", 50'000)));
  const auto lines = sc.text_file(path, 1).filter(
      [](std::string_view line, const std::string& file) {
        if (line == "old00000") std::ofstream(file) << joined(numbered("new", 60'000));
        return true;
      },
      path);
  EXPECT_TRUE(fails_with(ErrorCode::io, {path, "rewritten"}, [&] { lines.count(); }));
}

TEST_F(Input, AFileThatGrowsIsReadAsItWasListed) {
  const Lines old = numbered("old", 5000);
  const auto lines = sc.text_file(dir.write("in", joined(old)), 3);
  std::ofstream(dir / "in", std::ios::app) << "one more\nand another\n";
  EXPECT_TRUE(lines.collect() == old);
}

TEST_F(Input, AFileThatWasListedInsideALineIsRefusedOnceItGrows) {
  const auto lines = sc.text_file(dir.write("in", "a\t1\nk\t12"));
  EXPECT_EQ(lines.count(), 2);
  std::ofstream(dir / "in", std::ios::app) << "34\n";
  EXPECT_TRUE(fails_with(ErrorCode::io, {"inside a line"}, [&] { lines.collect(); }));
}

TEST_F(Input, AFileThatALinkLeadsToAsWellIsReadOnce) {
  make({"logs/day/a.txt"});
  fs::create_directory_symlink("day", dir / "logs/latest");
  EXPECT_EQ(read("logs/**/*.txt"), Lines{"logs/day/a.txt"});
  EXPECT_EQ(read("logs/**"), Lines{"logs/day/a.txt"});
}

TEST_F(Input, AnEmptyFileMustMatchItsChecksums) {
  const std::string head = "crc\0\0\0\2\0"s;
  dir.write(".cut.gz.crc", head + "1234");
  EXPECT_TRUE(refuses("cut.gz", "", "cut short"));
  dir.write(".none.gz.crc", head);
  dir.write("none.gz", "");
  EXPECT_EQ(read("none.gz"), Lines());
}

TEST_F(Input, APathOnAnotherDefaultFileSystemIsRefused) {
  make({"in"});
  Context other(local().set("spark.hadoop.fs.defaultFS", "nowhere://namenode"));
  const auto lines = other.text_file("file://" + dir / "in");
  EXPECT_EQ(lines.collect(), Lines{"in"});
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"nowhere://namenode", "file:///"},
                         [&] { other.text_file(dir / "in"); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"nowhere://namenode"},
                         [&] { lines.save_as_text_file(dir / "out"); }));
}

TEST_F(Input, SavedOutputKeepsToHadoopsUmask) {
  make({"in"});
  Context other(local().set("spark.hadoop.fs.permissions.umask-mode", "077"));
  other.text_file(dir / "in").save_as_text_file(dir / "out");
  EXPECT_EQ(fs::status(dir / "out").permissions(), fs::perms::owner_all);
}

std::string from_spark(const std::string& name) {
  return read_file(source_path("tests/vectors/hadoop/" + name));
}

TEST_F(Input, ReadsTextThatSparkCompressed) {
  const std::string text = from_spark("text.raw");
  for (const std::string suffix : {".snappy", ".lz4", ".deflate"}) {
    const std::string stored = from_spark("text" + suffix);
    const std::string empty = from_spark("empty" + suffix);
    dir.write("one" + suffix, stored);
    EXPECT_EQ(joined(read("one" + suffix)), text);
    dir.write("none" + suffix, empty);
    EXPECT_EQ(read("none" + suffix), Lines());
    // Joined files, beyond the size of the reader's buffers.
    std::string many;
    std::string expected;
    for (int i = 0; i < 1000; ++i, expected += text) many += stored + (i % 3 == 0 ? empty : "");
    dir.write("many" + suffix, many);
    EXPECT_TRUE(joined(read("many" + suffix)) == expected) << suffix;
    EXPECT_TRUE(refuses("plain" + suffix, "plain text\n", "rename it"));
    EXPECT_TRUE(refuses("zeros" + suffix, stored + std::string(4096, '\0'), "damaged"));
  }
}

TEST_F(Input, ReadsAChunkAboveHadoopsUsualSize) {
  // A literal, a match of 19 + 255 * 4000 bytes at distance 1, and five literals.
  const std::string chunk = "\x1fx\1\0"s + std::string(4000, '\xff') + "\0\x50xxxxx"s;
  const std::uint32_t size = 1 + 19 + 255 * 4000 + 5;
  std::string sizes(8, '\0');
  store_be(sizes.data(), size);
  store_be(sizes.data() + 4, static_cast<std::uint32_t>(chunk.size()));
  dir.write("in.lz4", sizes + chunk);
  EXPECT_TRUE(read("in.lz4") == Lines{std::string(size, 'x')});
}

TEST_F(Input, ReadsZstdAndGzipByEachOfTheirNames) {
  const std::string text = joined(numbered("line", 50'000));
  const std::string frame = run_faro({"compress", "--codec", "zstd"}, text).out;
  const std::string skippable = "\x5f\x2a\x4d\x18\4\0\0\0size"s;
  dir.write("a.zst", skippable + frame + skippable + frame);
  dir.write("b.ZSTD", frame);
  dir.write("c.gzip", run({"gzip"}, text).out);
  EXPECT_TRUE(joined(read("*")) == text + text + text + text);
  for (const std::size_t size : {std::size_t{2}, std::size_t{9}, frame.size() - 1})
    EXPECT_TRUE(refuses("cut.zst", frame + frame.substr(0, size), "cut short"));
  EXPECT_TRUE(refuses("more.zst", frame + "more", "other bytes follow"));
}

TEST_F(Input, NoCutOrDamagedFileOfSparksPasses) {
  for (const std::string name : {"text.snappy", "text.lz4", "text.deflate"}) {
    const std::string stored = from_spark(name);
    if (name != "text.deflate") dir.write("." + name + ".crc", from_spark(name + ".crc"));
    dir.write(name, stored);
    EXPECT_EQ(joined(read(name)), from_spark("text.raw"));
    for (std::size_t at = 1; at < stored.size(); ++at)
      ASSERT_TRUE(refuses(name, stored.substr(0, at), "cut short")) << name << at;
    for (std::size_t at = 0; at + 5 < stored.size(); at += 7) {
      std::string damaged = stored;
      damaged[at] ^= 4;
      ASSERT_TRUE(refuses(name, damaged, "")) << name << at;
    }
  }
}

TEST_F(Input, WithoutChecksumsACutInsideABlockIsAnError) {
  for (const std::string name : {"text.snappy", "text.lz4"}) {
    const std::string stored = from_spark(name);
    int passed = 0;
    for (std::size_t at = 1; at < stored.size(); ++at)
      passed += refuses(name, stored.substr(0, at), "cut short") ? 0 : 1;
    EXPECT_EQ(passed, 4) << "five blocks have four places between them";
  }
}

TEST_F(Input, ANulIsAnErrorAnywhereUnlessTheTextIsBytes) {
  const std::string text = joined(numbered("line", 1000));
  EXPECT_TRUE(refuses("in", text + "a\0b\n"s, fmt::format("NUL at byte {}", text.size() + 1)));
  dir.write("in", "PK\3\4\0\n"s);
  EXPECT_EQ(read("in", local().set("spark.faro.input.encoding", "bytes")), Lines{"PK\3\4\0"s});
}

TEST_F(Input, ConvertsCharactersThatLieAcrossItsBuffers) {
  std::string wide = "\xff\xfex\0"s;
  std::string text = "x";
  for (int i = 0; i < 100'000; ++i, text += "😀a") wide += "\x3d\xd8\0\xde\x61\0"s;
  dir.write("in", wide);
  EXPECT_TRUE(read("in", local().set("spark.faro.input.encoding", "UTF-16")) == Lines{text});
}

TEST(LongLine, IsPaidForBeforeItIsReadAndNoLonger) {
  struct Endless final : ByteSource {
    bool read(Buffer& out) override {
      out.append(step);
      largest = std::max(largest, out.size());
      return true;
    }
    Bytes step = Bytes(kTextStep, 'x');
    std::size_t largest = 0;
  } source;
  FixedBudget budget(4 * kMiB, 4 * kMiB);
  LineBuffer buffer(budget, "a line of", "file");
  EXPECT_TRUE(fails_with(ErrorCode::out_of_memory, {"a line of file"}, [&] {
    while (buffer.fill(source)) ASSERT_GE(budget.used(), buffer.size());
  }));
  EXPECT_EQ(source.largest, 4 * kMiB);
  buffer.drop_front(buffer.size() - 2);
  EXPECT_EQ(buffer.text(), "xx");
  EXPECT_LT(budget.used(), kTextStep);
}

}  // namespace
}  // namespace faro::test::input
