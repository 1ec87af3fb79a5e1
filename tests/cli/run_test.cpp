#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <random>
#include <sstream>

#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "support/paths.h"
#include "support/process.h"

namespace faro::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line);
  return lines;
}

Words sorted(Words lines) {
  std::ranges::sort(lines);
  return lines;
}

Words names_in(const std::string& folder) {
  Words names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  return sorted(names);
}

// Words of many lengths, some frequent and some rare, between every kind of white space.
std::string random_text(std::size_t lines) {
  const Words gaps{" ", "  ", "\t", "\f", "\v"};
  std::mt19937 random(1);
  std::string text;
  for (std::size_t line = 0; line < lines; ++line) {
    for (auto count = random() % 12; count > 0; --count) {
      const auto word = random() % (std::size_t{1} << random() % 18);
      text += std::string(word % 31, 'w') + (word % 5 == 0 ? "é😀" : "") + std::to_string(word);
      text += gaps[random() % gaps.size()];
    }
    text += '\n';
  }
  return text;
}

Words count_words(const std::string& text) {
  std::map<std::string, int> counts;
  std::istringstream in(text);
  for (std::string word; in >> word;) ++counts[word];
  Words lines;
  for (const auto& [word, count] : counts) lines.push_back(fmt::format("{}\t{}", word, count));
  return sorted(lines);
}

class Run : public testing::Test {
 protected:
  Outcome run_job(const std::string& job, const std::string& input, const Words& options = {}) {
    Words words{"run", job, input, out(), "--conf", "spark.local.dir=" + dir_ / "scratch"};
    words.insert(words.end(), options.begin(), options.end());
    fs::create_directories(dir_ / "scratch");
    Outcome outcome = run_faro(words);
    EXPECT_EQ(names_in(dir_ / "scratch"), Words());
    return outcome;
  }

  // The lines of the part files, in the order of their names.
  Words result_of(const std::string& job, std::string_view input, const Words& options = {}) {
    fs::remove_all(out());
    const Outcome outcome = run_job(job, dir_.write("in", input), options);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.out + outcome.err, "");
    std::string text;
    for (const std::string& name : names_in(out())) text += read_file(out() + "/" + name);
    return lines_of(text);
  }

  void expect_refusal(const Outcome& outcome, int status, const Words& words) {
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(lines_of(outcome.err).size(), 1) << outcome.err;
    for (const std::string& word : words)
      EXPECT_NE(outcome.err.find(word), std::string::npos) << outcome.err;
    for (const std::string& name : names_in(dir_.path()))
      EXPECT_TRUE(name == "in" || name == "scratch") << name;
  }

  const TempDir& dir() const { return dir_; }
  std::string out() const { return dir_ / "out"; }

 private:
  TempDir dir_;
};

TEST_F(Run, WritesPartFilesAndSuccess) {
  EXPECT_EQ(result_of("sort", "b\nc\n\na", {"--partitions", "3"}), (Words{"", "a", "b", "c"}));
  EXPECT_EQ(names_in(out()), (Words{"_SUCCESS", "part-00000", "part-00001", "part-00002"}));
}

TEST_F(Run, EmptyInputGivesEmptyOutput) {
  for (const char* job : {"wordcount", "sort", "sum", "pagerank"}) {
    EXPECT_EQ(result_of(job, ""), Words());
    EXPECT_TRUE(fs::exists(out() + "/_SUCCESS"));
  }
}

TEST_F(Run, SumsLinesAsPeopleSaveThem) {
  EXPECT_EQ(sorted(result_of("sum", "\xef\xbb\xbfk\t1\r\n\r\nl m\t-5\r\nk\t +2 \r\n \r\n")),
            (Words{"k\t3", "l m\t-5"}));
}

TEST_F(Run, JoinsLinesAsPeopleSaveThem) {
  const std::string left = dir().write("left", "\xef\xbb\xbfk\t1\r\n\r\nk\t2\r\nl\t3\r\nm n\t\r\n");
  const std::string right = dir().write("right", "m n\tx\nk\ty\nK\tw\nk\tz\tz");
  for (const std::string master : {"local[2]", "local-cluster[2,1,512]"}) {
    fs::remove_all(out());
    const Outcome outcome =
        run_faro({"run", "join", left, right, out(), "--partitions", "1", "--master", master});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(sorted(lines_of(read_file(out() + "/part-00000"))),
              (Words{"k\t1\ty", "k\t1\tz\tz", "k\t2\ty", "k\t2\tz\tz", "m n\t\tx"}));
  }
}

TEST_F(Run, JoinRefusesOneInputAndALineWithoutATab) {
  const std::string input = dir().write("in", "a\t1\nb 2\n");
  expect_refusal(run_job("join", input), 2, {"join"});
  expect_refusal(run_faro({"run", "join", input, input, out()}), 1, {quote("b 2"), "tab"});
}

// Some edges repeat, and some pages have no edge to or from them.
TEST_F(Run, RanksPagesAsTenRoundsDo) {
  std::mt19937 random(1);
  std::map<int, std::vector<int>> links;
  std::map<int, double> ranks;
  std::string text;
  for (int edge = 0; edge < 2000; ++edge) {
    const auto from = static_cast<int>(random() % 300);
    links[from].push_back(static_cast<int>(random() % 300) - 20);
    ranks[from] = 1;
    text += fmt::format("{}\t{}\r\n", from, links[from].back());
  }
  for (int round = 0; round < 10; ++round) {
    std::map<int, double> next;
    for (const auto& [page, rank] : ranks) {
      for (const int target : links[page])
        next.try_emplace(target, 0.15).first->second +=
            0.85 * rank / static_cast<double>(links[page].size());
    }
    ranks = next;
  }
  for (const std::string master : {"local[2]", "local-cluster[2,1,512]"}) {
    std::map<int, double> left = ranks;
    for (const std::string& line :
         result_of("pagerank", text, {"--master", master, "--partitions", "3"})) {
      const auto page = left.extract(std::stoi(line));
      ASSERT_TRUE(page) << line;
      EXPECT_NEAR(std::stod(line.substr(line.find('\t'))), page.mapped(), 1e-9) << line;
    }
    EXPECT_EQ(left.size(), 0);
  }
}

TEST_F(Run, PagerankRefusesAPageThatIsNoNumber) {
  expect_refusal(run_job("pagerank", dir().write("in", "1\t2\n2\thome\n")), 1,
                 {quote("2\thome"), "whole numbers"});
}

TEST_F(Run, TakesSeveralInputs) {
  const Outcome outcome = run_faro({"run", "sort", dir().write("a,1", "z\n"),
                                    dir().write("b/c", "y\n"), out(), "--partitions", "1"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(read_file(out() + "/part-00000"), "y\nz\n");
}

class RunWithSerializer : public Run, public testing::WithParamInterface<const char*> {};

TEST_P(RunWithSerializer, EveryCodecManagerAndMasterAgree) {
  const std::string text = random_text(1500);
  const Words counts = count_words(text);
  const Words lines = sorted(lines_of(text));
  for (const std::string codec : {"lz4", "snappy", "zstd", "lzf", "none"}) {
    for (const std::string manager : {"sort", "hash"}) {
      for (const std::string master : {"local[3]", "local-cluster[2,1,512]"}) {
        SCOPED_TRACE(fmt::format("{} {} {}", codec, manager, master));
        const Words options{"--master",         master,
                            "--partitions",     "5",
                            "--min-partitions", "7",
                            "--conf",           std::string("spark.serializer=") + GetParam(),
                            "--conf",           "spark.io.compression.codec=" + codec,
                            "--conf",           "spark.shuffle.manager=" + manager};
        EXPECT_TRUE(sorted(result_of("wordcount", text, options)) == counts);
        EXPECT_TRUE(result_of("sort", text, options) == lines);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, RunWithSerializer, testing::Values("packed", "java", "kryo", "capnp"),
                         [](const auto& test) { return std::string(test.param); });

// The first value of a key in the JSON, which is the application's total.
std::uint64_t total(const std::string& json, const std::string& key) {
  return std::stoull(json.substr(json.find('"' + key + "\":") + key.size() + 3));
}

TEST_F(Run, SpillsWithinItsMemoryAndReportsIt) {
  const std::string text = random_text(150'000);
  const std::string metrics = dir() / "metrics.json";
  const Words options{"--master",
                      "local-cluster[2,1,8]",
                      "--partitions",
                      "2",
                      "--metrics",
                      metrics,
                      "--conf=spark.io.compression.codec=lz4"};
  EXPECT_TRUE(result_of("sort", text, options) == sorted(lines_of(text)));
  const std::string json = read_file(metrics);
  EXPECT_EQ(total(json, "records_written"), 150'000);
  EXPECT_EQ(total(json, "records_read"), 150'000);
  EXPECT_EQ(total(json, "output_bytes"), text.size());
  EXPECT_EQ(total(json, "stored_bytes_read"), total(json, "stored_bytes_written"));
  EXPECT_LT(total(json, "stored_bytes_written"), total(json, "raw_bytes_written"));
  EXPECT_GT(total(json, "spills"), 0);
  EXPECT_GT(total(json, "peak_memory_bytes"), kMiB);
  EXPECT_LE(total(json, "peak_memory_bytes"), 8 * kMiB);
  EXPECT_TRUE(sorted(result_of("wordcount", text, options)) == count_words(text));
}

TEST_F(Run, ChoosesItsCodecsUnlessOneIsSet) {
  const std::string text = random_text(150'000);
  const std::string metrics = dir() / "metrics.json";
  const auto chosen = [&](Words options) {
    options.insert(options.end(), {"--metrics", metrics});
    EXPECT_TRUE(result_of("sort", text, options) == sorted(lines_of(text)));
    const std::string json = read_file(metrics);
    const std::uint64_t bytes = total(json, "auto_none_bytes") + total(json, "auto_lz4_bytes") +
                                total(json, "auto_zstd_bytes");
    return static_cast<double>(bytes) / static_cast<double>(total(json, "raw_bytes_written"));
  };
  EXPECT_EQ(chosen({"--master", "local[2]"}), 1);
  EXPECT_EQ(chosen({"--master", "local-cluster[2,1,64]"}), 1);
  EXPECT_EQ(chosen({"--conf=spark.shuffle.compress=true"}), 0);
}

TEST_F(Run, SpreadsItsShuffleOverAllLocalDirs) {
  const std::string text = random_text(1500);
  const Outcome outcome = run_job(
      "wordcount", dir().write("in", text),
      {"--master", "local[2]", "--partitions", "1", "--min-partitions", "6", "--conf",
       "spark.faro.shuffle.groupMapTasks=false", "--conf", "spark.faro.scratch.keep=true", "--conf",
       fmt::format("spark.local.dir={}, {}/,{}", dir() / "a", dir() / "b", dir() / "c")});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(sorted(lines_of(read_file(out() + "/part-00000"))) == count_words(text));
  for (const char* name : {"a", "b", "c"}) {
    const auto is_data = [](const fs::path& file) { return file.extension() == ".data"; };
    EXPECT_TRUE(std::any_of(fs::recursive_directory_iterator(dir() / name), {}, is_data)) << name;
  }
}

TEST_F(Run, FailsCleanlyAtTheLimitOfAFilesSize) {
  const std::string input = dir().write("in", random_text(20'000));
  const Outcome outcome =
      run({"sh", "-c", R"(ulimit -f 64 && exec "$0" "$@")", build_path("bin/faro"), "run", "sort",
           input, out(), "--conf", "spark.local.dir=" + dir() / "scratch"});
  expect_refusal(outcome, 1, {"File too large"});
  EXPECT_EQ(names_in(dir() / "scratch"), Words());
}

TEST_F(Run, ExecutorsThatAreStillStartingAddNothingToARefusal) {
  for (int round = 0; round < 5; ++round) {
    expect_refusal(run_job("lines", dir() / "absent.txt", {"--master", "local-cluster[8,1,512]"}),
                   1, {"absent.txt"});
  }
}

TEST_F(Run, RefusesMissingInput) {
  expect_refusal(run_job("wordcount", dir() / "absent.txt"), 1, {"absent.txt", "No such file"});
}

TEST_F(Run, QuotesMalformedLine) {
  for (const std::string master : {"local[2]", "local-cluster[2,1,512]"}) {
    for (const std::string line :
         {"no tab", "k\t1.5", "k\t", "k\t1\t2", "k\t9223372036854775808"}) {
      expect_refusal(
          run_job("sum", dir().write("in", "a\t1\n" + line + "\nb\t2\n"), {"--master", master}), 1,
          {quote(line), "stage 0", "partition 0"});
    }
  }
}

TEST_F(Run, RefusesSumThatOverflows) {
  expect_refusal(run_job("sum", dir().write("in", "k\t9223372036854775807\nk\t1\n")), 1,
                 {"does not fit"});
}

TEST_F(Run, RefusesBadSettingsWithTheChoices) {
  const std::string input = dir().write("in", "a\n");
  const std::vector<std::pair<Words, Words>> cases{
      {{"--conf", "spark.io.compression.codec=lz5"}, {"lz5", "lz4, lzf, none, snappy, zstd"}},
      {{"--conf", "spark.serializer=json"}, {"json", "java, kryo, packed"}},
      {{"--conf", "spark.shuffle.manager=merge"}, {"merge", "hash, push, sort"}},
      {{"--conf", "spark.shuffle.checksum.algorithm=MD5"}, {"MD5", "CRC32C"}},
      {{"--conf", "spark.faro.plugin=x"}, {"spark.faro.plugin ", "spark.faro.plugins"}},
      {{"--conf", "spark.executor.memory=lots"}, {"spark.executor.memory", "lots"}},
      {{"--conf", "spark.io.encryption.enabled=true"}, {"spark.io.encryption.enabled"}},
      {{"--conf", "spark.memory.storageFraction=-1"}, {"storageFraction", "from 0 to 1"}},
      {{"--master", "local[0]"}, {"local[0]", "local-cluster[N,cores,MB]"}},
      {{"--master", "mesos"}, {"mesos", "local[*]"}},
      {{"--deploy-mode", "cluster"}, {"--deploy-mode", "unless the master is yarn"}},
      {{"--partitions", "0"}, {"--partitions", "at least 1"}}};
  for (const auto& [options, words] : cases)
    expect_refusal(run_job("wordcount", input, options), 2, words);
  expect_refusal(run_job("count", input), 2, {"count", "wordcount"});
}

TEST_F(Run, ChecksSettingsBeforeAnyWorkAndTakesSparksRange) {
  const std::string input = dir().write("in", "a\n");
  expect_refusal(
      run_job("lines", input,
              {"--conf", "spark.serializer=kryo", "--conf", "spark.kryo.registrator=a.Missing"}),
      2, {"a.Missing"});
  EXPECT_EQ(run_job("wordcount", input, {"--conf", "spark.memory.storageFraction=0"}).status, 0);
}

TEST_F(Run, RefusesTheStandardStreamsAndMetricsOverItsInput) {
  const std::string input = dir().write("in", "a\n");
  expect_refusal(run_job("lines", "-"), 2, {"stdin"});
  expect_refusal(run_faro({"run", "lines", input, "-"}), 2, {"stdout"});
  expect_refusal(run_job("lines", input, {"--metrics", input}), 2, {"--metrics", "is input"});
  EXPECT_EQ(read_file(input), "a\n");
}

TEST_F(Run, SaysThatTheCommandComesFirst) {
  expect_refusal(run_faro({"help", "run"}), 2, {"\"help\" is no command"});
  expect_refusal(run_faro({"--conf", "a=b", "plugins"}), 2, {"start with one of run"});
}

TEST_F(Run, TakesTheFileOfAClusterThatUsesTheAdapter) {
  const std::string file =
      dir().write("spark-defaults.conf",
                  "spark.shuffle.manager io.faro.spark.FaroShuffleManager\n"
                  "spark.faro.writer.maxMemory 128m\nspark.ui.port 4041\n"
                  "spark.faro.writer.maxTotalMemory 1g\nspark.faro.required true\n"
                  "spark.faro.reader.enabled false\n");
  EXPECT_EQ(result_of("wordcount", "a a\n", {"--properties-file", file}), Words{"a\t2"});
}

TEST_F(Run, WarnsOfATypedKeyThatNothingReads) {
  const Outcome outcome =
      run_job("lines", dir().write("in", "a\n"), {"--conf", "spark.serialiser=kryo"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_NE(outcome.err.find("spark.serialiser (from --conf) is no setting, and is ignored; did "
                             "you mean spark.serializer?"),
            std::string::npos)
      << outcome.err;
}

TEST_F(Run, LeavesExistingOutputUntouched) {
  dir().write("out/precious", "keep");
  const Outcome outcome = run_job("sort", dir().write("in", "a\n"));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_NE(outcome.err.find("exists already"), std::string::npos) << outcome.err;
  EXPECT_EQ(names_in(out()), Words{"precious"});
  EXPECT_EQ(read_file(out() + "/precious"), "keep");
  EXPECT_EQ(names_in(dir().path()), (Words{"in", "out", "scratch"}));
}

// The cells of the row that starts with `key`.
Words row_of(const std::string& table, const std::string& key) {
  for (const std::string& line : lines_of(table)) {
    if (line.starts_with(key + " ")) return split_list(line, ' ');
  }
  return {};
}

TEST(ConfCommand, ShowsValuesSourcesAndNoSecret) {
  const TempDir dir;
  const std::string file =
      dir.write("spark-defaults.conf",
                "spark.serializer kryo\r\nspark.io.compression.codec: lzf\r\n"
                "spark.authenticate.secret=hunter2\r\nspark.hadoop.db.password=hunter3\r\n"
                "spark.db.password=hunter4\r\n");
  const Outcome outcome = run_faro(
      {"conf", "--check", "--conf", "SPARK.IO.COMPRESSION.CODEC=zstd", "--properties-file", file});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(row_of(outcome.out, "spark.serializer"),
            (Words{"spark.serializer", "kryo", file + ":1"}));
  EXPECT_EQ(row_of(outcome.out, "spark.io.compression.codec"),
            (Words{"spark.io.compression.codec", "zstd", "--conf"}));
  EXPECT_EQ(row_of(outcome.out, "spark.io.compression.lz4.blockSize").back(), "default");
  EXPECT_EQ(row_of(outcome.out, "spark.db.password").at(3), "(ignored:");
  EXPECT_EQ(row_of(outcome.out, "spark.faro.shuffle.autoCodec").at(3), "(off:");
  EXPECT_EQ(row_of(run_faro({"conf"}).out, "spark.faro.shuffle.autoCodec").at(3), "(if");
  EXPECT_EQ(outcome.out.find("hunter"), std::string::npos);
}

TEST(ConfCommand, CheckJudgesKeysThatOtherCommandsDoNotUse) {
  const Words bad{"--conf", "spark.io.compression.zstd.level=high", "--conf", "spark.master=mesos"};
  const auto with_bad = [&](Words words) {
    words.insert(words.end(), bad.begin(), bad.end());
    return run_faro(words);
  };
  EXPECT_EQ(with_bad({"compress"}).status, 0);
  const Outcome outcome = with_bad({"conf", "--check"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(lines_of(outcome.err).size(), 2) << outcome.err;
}

}  // namespace
}  // namespace faro::test
