// What a program and its executors start with.

#include <gtest/gtest.h>

#include "faro/base/disk.h"
#include "programs.h"
#include "support/paths.h"
#include "support/text.h"

namespace faro::test {
namespace {

constexpr const char* kChildren = "local-cluster[2,1,64]";

TEST(Start, AnExecutorsMainGetsTheArgumentsAndItsCommandLineDoesNot) {
  const Outcome outcome = Program().run(
      {"arguments", kChildren, "a b", "", "\xff", "--conf", "spark.authenticate.secret=hush-hush"});
  const std::size_t end = outcome.out.find('\n');
  ASSERT_NE(end, std::string::npos) << outcome.err;
  EXPECT_EQ(outcome.out.substr(0, end),
            "<a b><><\xff><--conf><spark.authenticate.secret=hush-hush>");
  EXPECT_TRUE(has(outcome.out.substr(end), "--faro-executor"));
  EXPECT_FALSE(has(outcome.out.substr(end) + outcome.err, "hush-hush"));
}

TEST(Start, ClosedStandardStreamsStayClosed) {
  for (const char* how : {"plain", "local[2]", kChildren}) {
    const Program program;
    EXPECT_EQ(program.run({"closed-streams", how}, R"(exec "$@" <&- >&- 2>&-)").status, 0) << how;
    EXPECT_EQ(program.leftovers(), Words()) << how;
  }
}

TEST(Start, ALogLineToAPipeWithoutAReaderIsDropped) {
  const TempDir dir;
  const std::string input = dir.write("in", "a\n");
  // The reader has ended before faro starts, and the first folder causes a warning.
  const Outcome outcome = run({"bash", "-c", R"(exec 2> >(:); wait $!; exec "$@")", "bash",
                               build_path("bin/faro"), "run", "lines", input, dir / "out", "--conf",
                               "spark.local.dir=" + input + "/below," + dir / "good"});
  EXPECT_EQ(outcome.status, 0);
}

TEST(Start, TheSoftLimitOnDescriptorsIsRaised) {
  for (const char* how : {"plain", kChildren}) {
    const Outcome outcome =
        Program().run({"descriptor-limit", how}, R"(ulimit -Sn 100; ulimit -Hn 900; exec "$@")");
    EXPECT_EQ(outcome.out, "900") << outcome.err;
  }
}

TEST(Start, ManyThreadsFitInLittleAddressSpace) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer maps terabytes";
#endif
  const TempDir dir;
  const Outcome outcome = run({"sh", "-c", R"(ulimit -v 2000000; exec "$@")", "sh",
                               build_path("bin/faro"), "run", "wordcount", dir.write("in", "a a\n"),
                               dir / "out", "--partitions", "1", "--master", "local[64]"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(read_file(dir / "out/part-00000"), "a\t2\n");
}

TEST(Start, ABadScratchFolderIsSkippedWithAWarning) {
  for (const char* master : {"local", kChildren}) {
    const TempDir dir;
    const std::string input = dir.write("in", "a a\n");
    const Outcome outcome =
        run_faro({"run", "wordcount", input, dir / "out", "--partitions", "1", "--master", master,
                  "--conf", "spark.local.dir=" + input + "/below," + dir / "good"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(has(outcome.err, input + "/below")) << outcome.err;
    EXPECT_EQ(read_file(dir / "out/part-00000"), "a\t2\n");
  }
}

}  // namespace
}  // namespace faro::test
