#include <csignal>
#include <filesystem>

#include "harness.h"
#include "support/process.h"

namespace faro::test {
namespace {

namespace fs = std::filesystem;

/// The program in main.cpp, once it is stuck.
class StuckDriver {
 public:
  StuckDriver(const std::string& master, const std::string& kind)
      : process_({fs::read_symlink("/proc/self/exe"), "get-stuck", notes_.path(), out.path(), kind,
                  "--master", master, "--conf", "spark.local.dir=" + scratch.path()}) {
    EXPECT_TRUE(eventually([&] { return probes_.sprung("stuck"); }));
    EXPECT_GT(count_files(scratch.path(), "shuffle_"), 0);
    EXPECT_FALSE(fs::is_empty(out.path()));
  }

  void signal(int number) const { kill(process_.id(), number); }
  int wait() { return process_.wait().status; }
  bool has_executors() const {
    bool any = false;
    for (const Visit visit : probes_.visits("stuck")) any |= is_running(visit.process);
    return any;
  }

  TempDir scratch;
  TempDir out;

 private:
  TempDir notes_;
  Probes probes_{notes_.path()};
  Process process_;
};

class Signals : public testing::TestWithParam<std::string> {};

TEST_P(Signals, CtrlCLeavesNoExecutorAndNoFile) {
  for (const int number : {SIGINT, SIGTERM}) {
    StuckDriver driver(GetParam(), "listens");
    driver.signal(number);
    EXPECT_EQ(driver.wait(), 128 + number);
    EXPECT_FALSE(driver.has_executors());
    EXPECT_TRUE(fs::is_empty(driver.scratch.path()));
    EXPECT_TRUE(fs::is_empty(driver.out.path()));
  }
}

TEST_P(Signals, CtrlCEndsAFunctionThatNeverReturns) {
  StuckDriver driver(GetParam(), "deaf");
  driver.signal(SIGINT);
  EXPECT_EQ(driver.wait(), 128 + SIGINT);
  EXPECT_FALSE(driver.has_executors());
  EXPECT_TRUE(fs::is_empty(driver.scratch.path()));
  EXPECT_TRUE(fs::is_empty(driver.out.path()));
}

INSTANTIATE_TEST_SUITE_P(Masters, Signals, testing::Values(kThreads, kProcesses), master_name);

TEST(KilledDriver, ItsExecutorsCleanUpAndEnd) {
  StuckDriver driver(kProcesses, "deaf");
  driver.signal(SIGKILL);
  EXPECT_EQ(driver.wait(), 128 + SIGKILL);
  EXPECT_TRUE(eventually([&] { return !driver.has_executors(); }));
  EXPECT_TRUE(eventually([&] { return fs::is_empty(driver.scratch.path()); }));
  EXPECT_FALSE(fs::exists(driver.out / "sums"));
}

}  // namespace
}  // namespace faro::test
