// Ways in which a program or its child ends without unwinding.

#include <gtest/gtest.h>

#include <csignal>

#include "programs.h"

namespace faro::test {
namespace {

void expect_clean_end(const std::string& name, const Words& ways, int status,
                      const std::string& printed = "") {
  for (const std::string& how : ways) {
    const Program program;
    const Outcome outcome = program.run({name, how});
    EXPECT_EQ(outcome.status, status) << how;
    EXPECT_EQ(outcome.out + outcome.err, printed) << how;
    EXPECT_EQ(program.leftovers(), Words()) << how;
  }
}

const Words kOnThreads{"plain", "local[2]"};
const Words kEveryWay{"plain", "global", "local[2]", "local-cluster[2,1,64]"};

TEST(Endings, AClosedPipeLeavesNoFile) {
  expect_clean_end("closed-pipe", kEveryWay, 128 + SIGPIPE);
}

TEST(Endings, ExitLeavesNoFile) { expect_clean_end("exit", kEveryWay, 7); }

TEST(Endings, ExitInATaskLeavesNoHiddenOutput) {
  expect_clean_end("exit-in-a-save", kOnThreads, 7);
}

TEST(Endings, ASignalLeavesNoFileOfAPlainContext) {
  expect_clean_end("signal-in-a-save", {"plain"}, 128 + SIGTERM);
}

TEST(ForkedChild, DiesOfItsOwnSignalAndSparesTheDriver) {
  expect_clean_end("signal-a-child", kEveryWay, 0, std::to_string(128 + SIGTERM));
}

TEST(ForkedChild, LeavesItsParentsFilesWhenItExits) {
  expect_clean_end("exit-in-a-child", kEveryWay, 0, "7 true 100");
}

}  // namespace
}  // namespace faro::test
