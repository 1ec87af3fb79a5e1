#include <gtest/gtest.h>

#include <filesystem>
#include <set>
#include <string>

#include "faro/base/disk.h"
#include "support/paths.h"
#include "support/process.h"

namespace faro::test {
namespace {

namespace fs = std::filesystem;

std::string vector_path(const std::string& name) {
  return source_path("tests/vectors/codec/" + name);
}
std::string vector_bytes(const std::string& name) { return read_file(vector_path(name)); }

testing::AssertionResult refused(const Outcome& outcome, int status, const std::string& words) {
  if (outcome.status == status && outcome.err.find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << outcome.status << ": " << outcome.err;
}

class Compress : public testing::Test {
 protected:
  // Runs a script in the test's folder, in which `faro` is the command and `text` a file.
  Outcome shell(const std::string& script) const {
    return run({"bash", "-o", "pipefail", "-ec", R"(cd "$1"; PATH=$2:$PATH; )" + script, "bash",
                folder.path(), build_path("bin")});
  }
  std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder.path())) {
      names.insert(entry.path().filename());
    }
    return names;
  }

  TempDir folder;
  std::string text = vector_bytes("text.raw");
  std::string text_path = folder.write("text", text);
};

TEST_F(Compress, OpensSparksEventLogsByTheirMagic) {
  for (const std::string codec : {"lz4", "snappy", "zstd", "lzf"}) {
    const Outcome outcome = run_faro({"decompress", vector_path("eventlog." + codec)});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(outcome.out == vector_bytes("eventlog.raw")) << codec;
  }
}

TEST_F(Compress, RoundTripsThroughPipes) {
  const Outcome outcome = shell(R"(
    seq 300000 >long; : >empty
    for file in long empty; do
      for codec in lz4 snappy zstd lzf; do
        faro compress --codec $codec <$file | faro decompress - - | cmp - $file
      done
      faro compress --codec none $file | faro decompress --codec NONE | cmp - $file
    done)");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST_F(Compress, WaitsForAMagicThatArrivesInPieces) {
  const Outcome outcome = shell(R"(
    faro compress text stored
    await_empty_pipe() {
      for _ in $(seq 6000); do read -t 0 </dev/stdout || return 0; sleep 0.01; done; false
    }
    { head -c 3 stored; await_empty_pipe; tail -c +4 stored; } | faro decompress | cmp - text)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(Compress, TakesItsCodecFromTheOptionOrElseTheSetting) {
  const std::string lzf = "spark.io.compression.codec=org.apache.spark.io.LZFCompressionCodec";
  EXPECT_TRUE(run_faro({"compress"}, "x").out.starts_with("LZ4Block"));
  EXPECT_TRUE(run_faro({"compress", "--conf", lzf}, "x").out.starts_with("ZV"));
  EXPECT_EQ(run_faro({"compress", "--conf", lzf, "--codec", "none"}, "x").out, "x");
  // The magic wins over the setting, which serves a codec that has none.
  const std::vector<std::string> none{"decompress", "--conf", "spark.io.compression.codec=none"};
  EXPECT_EQ(run_faro(none, vector_bytes("one-byte.lz4")).out, vector_bytes("one-byte.raw"));
  EXPECT_EQ(run_faro(none, "plain").out, "plain");
}

TEST_F(Compress, ExplainsAFailureAndLeavesNoFile) {
  const std::string stored = vector_bytes("text.lz4");
  folder.write("cut", stored.substr(0, stored.size() - 21));
  folder.write("kept", "as it was");
  const std::set<std::string> before = files();
  EXPECT_TRUE(refused(shell("faro decompress text out"), 1, "--codec"));
  EXPECT_TRUE(refused(shell("faro decompress --codec zstd text out"), 1, "at byte 0"));
  EXPECT_TRUE(refused(shell("faro decompress cut out"), 1, "cut: lz4 stream, at byte 42082"));
  EXPECT_TRUE(refused(shell("faro decompress --force cut kept"), 1, "cut short"));
  EXPECT_TRUE(refused(shell("faro decompress --force cut cut"), 1, "cut short"));
  EXPECT_TRUE(refused(shell("faro compress missing out"), 1, "cannot open missing"));
  EXPECT_TRUE(refused(shell("faro compress . out"), 1, "Is a directory"));
  EXPECT_TRUE(refused(shell("faro compress text ."), 1, "Is a directory"));
  EXPECT_TRUE(refused(shell("faro compress text ''"), 1, "cannot write"));
  EXPECT_TRUE(refused(shell("faro compress text missing/out"), 1, "cannot create missing/out"));
  EXPECT_TRUE(refused(shell("faro compress text >/dev/full"), 1, "No space left"));
  EXPECT_TRUE(refused(shell("faro compress --codec lz5 text out"), 2, "lz4, lzf, none, snappy"));
  EXPECT_TRUE(refused(shell("faro compress text out --conf spark.io.compression.lz4.blockSize=1g"),
                      2, "at most 32m"));
  EXPECT_EQ(files(), before);
  EXPECT_EQ(read_file(folder / "kept"), "as it was");
  EXPECT_EQ(fs::file_size(folder / "cut"), stored.size() - 21);
}

TEST_F(Compress, SparesATerminal) {
  const Outcome outcome = shell("script -qec 'faro compress text' /dev/null >&2");
  EXPECT_TRUE(refused(outcome, 2, "redirect stdout"));
}

TEST_F(Compress, StdoutGetsAllThatLiesBeforeAFault) {
  const Outcome outcome = run_faro({"decompress"}, vector_bytes("text.lz4") + "junk");
  EXPECT_TRUE(refused(outcome, 1, "at byte 42103"));
  EXPECT_TRUE(outcome.out == text);
}

TEST_F(Compress, LeavesNoFileWhenItIsStopped) {
  const Outcome outcome = shell(R"(
    mkfifo pipe; exec 3<>pipe
    faro compress pipe out 3>&- &
    for _ in $(seq 1000); do compgen -G '.faro-*' && break; sleep 0.01; done
    kill $!; wait $!)");
  EXPECT_EQ(outcome.status, 128 + 15);
  EXPECT_TRUE(outcome.out.starts_with(".faro-"));
  EXPECT_EQ(files(), (std::set<std::string>{"pipe", "text"}));
}

TEST_F(Compress, ReplacesItsInputAndKeepsModesAndLinks) {
  ASSERT_EQ(shell("chmod 640 text; ln -s text link; faro compress --force text link").status, 0);
  EXPECT_TRUE(read_file(text_path).starts_with("LZ4Block"));
  ASSERT_EQ(shell("faro decompress --force - text <text").status, 0);
  EXPECT_TRUE(read_file(text_path) == text);
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(shell("umask 022; faro compress text new; stat -c %a text new").out, "640\n644\n");

  EXPECT_TRUE(refused(shell("faro compress text >>text"), 2, "leads to the input"));
  EXPECT_TRUE(read_file(text_path) == text);
}

TEST_F(Compress, ReplacesNoFileWithoutForce) {
  ASSERT_EQ(shell("faro compress text stored; echo old >kept; ln -s kept link").status, 0);
  for (const char* call : {"compress text kept", "compress text link", "compress text text",
                           "decompress stored kept", "decompress stored stored"})
    EXPECT_TRUE(refused(shell(std::string("faro ") + call), 2, "--force")) << call;
  EXPECT_EQ(read_file(folder / "kept"), "old\n");
  EXPECT_EQ(shell("faro decompress stored new; cmp new text").status, 0);
  EXPECT_EQ(shell("faro decompress --force stored kept; cmp kept text").status, 0);
}

TEST_F(Compress, ReplacesNoFileThatAppearsMeanwhile) {
  const Outcome outcome = shell(R"(
    mkfifo pipe; exec 3<>pipe
    faro compress pipe out 3>&- &
    for _ in $(seq 1000); do compgen -G '.faro-*' && break; sleep 0.01; done
    echo other >out; exec 3>&-; wait $!)");
  EXPECT_TRUE(refused(outcome, 2, "--force"));
  EXPECT_EQ(read_file(folder / "out"), "other\n");
  EXPECT_EQ(files(), (std::set<std::string>{"out", "pipe", "text"}));
}

TEST_F(Compress, TakesAllThatAShellsGlobGivesAsInput) {
  const Outcome outcome = shell(R"(
    for n in 1 2; do echo $n | faro compress --codec zstd - events_${n}_app-1.zstd; done
    cp events_2_app-1.zstd copy
    faro decompress events_*; cmp copy events_2_app-1.zstd
    echo 10 | faro compress - events_10_app-1.lz4
    faro decompress events_*
    echo a | gzip >a.gz; echo b | gzip >b.gz
    faro decompress *.gz)");
  EXPECT_EQ(outcome.out, "1\n2\n1\n2\n10\na\nb\n") << outcome.err;
  const Outcome missing = shell("faro decompress events_* out");
  EXPECT_TRUE(refused(missing, 1, "all input"));
  EXPECT_EQ(missing.out, "");
  EXPECT_TRUE(refused(shell("faro decompress *.gz >>b.gz"), 2, "leads to the input"));
}

TEST_F(Compress, PrintsNoPartOfALogTwice) {
  ASSERT_EQ(shell(R"(
    for n in 1 2; do echo $n | faro compress --codec zstd - events_${n}_app-1.zstd; done
    faro decompress events_1_app-1.zstd events_1_app-1)")
                .status,
            0);
  EXPECT_TRUE(refused(shell("faro decompress events_1_app-1.zstd events_1_app-1"), 2, "--force"));
  EXPECT_TRUE(refused(shell("faro decompress events_*"), 2, "repeats the events"));
}

TEST_F(Compress, VerifiesZstdTextAgainstHadoopsChecksums) {
  const Outcome outcome = shell(R"(
    echo a | faro compress --codec zstd - part.zst
    printf 'crc\0\0\0\2\0%s' 1234 >.part.zst.crc
    faro decompress part.zst)");
  EXPECT_TRUE(refused(outcome, 1, ".part.zst.crc"));
}

TEST_F(Compress, ReadsARolledLogInOrderFromItsLastCompaction) {
  ASSERT_EQ(shell(R"(
    mkdir log plain; : >log/appstatus_app-1; : >log/.events_1_app-1.zstd.crc
    for n in $(seq 11); do
      echo $n | faro compress --codec zstd - log/events_${n}_app-1.zstd
      echo $n >plain/events_${n}_app-1
    done
    faro decompress log | cmp - <(seq 11)
    faro decompress plain/ out; cmp out <(seq 11))")
                .status,
            0);
  EXPECT_EQ(shell(R"(
    for n in 2 9; do echo to $n | faro compress --codec zstd - log/events_${n}_app-1.zstd.compact; done
    faro decompress log)")
                .out,
            "to 9\n10\n11\n");
  EXPECT_TRUE(refused(shell("rm log/events_10_*; faro decompress log"), 1, "lacks part 10"));
  EXPECT_TRUE(refused(shell("rm plain/events_1_*; faro decompress plain"), 1, "lacks part 1 "));
  EXPECT_TRUE(refused(shell("faro decompress ."), 1, "no rolled event log"));
}

TEST_F(Compress, OpensCompressedTextByItsName) {
  const std::string vectors = source_path("tests/vectors/hadoop/text.");
  for (const std::string suffix : {"snappy", "lz4", "deflate"}) {
    const Outcome outcome =
        run_faro({"decompress", vectors + suffix, "--conf", "spark.io.compression.codec=zstd"});
    EXPECT_TRUE(outcome.out == read_file(vectors + "raw")) << outcome.err;
    folder.write("cut." + suffix, read_file(vectors + suffix).substr(0, 400));
    EXPECT_TRUE(refused(shell("faro decompress cut." + suffix + " out"), 1, "cut short"));
  }
  EXPECT_EQ(shell("gzip <text >text.gzip; faro decompress text.gzip | cmp - text").status, 0);
}

TEST_F(Compress, KnowsZstdThatStartsWithASkippableFrame) {
  const std::string skippable("\x50\x2a\x4d\x18\4\0\0\0size", 12);
  EXPECT_TRUE(run_faro({"decompress"}, skippable + vector_bytes("text.zstd")).out == text);
}

TEST_F(Compress, WritesToPipesAndOpenFiles) {
  const Outcome outcome = shell(R"(
    mkfifo pipe
    faro compress text pipe &
    faro decompress pipe | cmp - text
    wait $!; test -p pipe
    faro compress text >(cat >/dev/null)
    echo first >log; echo second | faro compress --codec none - /dev/fd/3 3>>log; cat log)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "first\nsecond\n");
}

}  // namespace
}  // namespace faro::test
