// Executors and daemons die, and files are damaged. Each test counts the maps that run again.

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "site.h"

namespace faro::test {
namespace {

void kill_executors(const std::vector<pid_t>& executors) {
  EXPECT_NE(executors.at(0), executors.at(1));
  for (const pid_t executor : executors) kill(executor, SIGKILL);
}

TEST(KilledExecutors, DuringTheMapStageCostOnlyTheUnfinishedMaps) {
  Site site;
  site.start_both();
  site.run_with_fault("map", 6, kill_executors);
  EXPECT_EQ(site.notes.reruns(), (Maps{6, 7}));
}

TEST(KilledExecutors, AfterTheMapStageCostNoMap) {
  Site site;
  site.start_both();
  site.run_with_fault("reducer", 0, kill_executors);
  EXPECT_EQ(site.notes.reruns(), Maps());
}

TEST(KilledExecutors, CostEveryMapWithoutTheService) {
  Site site;
  site.give_up_quickly();
  site.run_with_fault("reducer", 0, kill_executors);
  EXPECT_GE(site.notes.reruns().size(), kMaps);
}

struct Loss {
  const char* name;
  void (*strike)(ShuffleDaemon&);
};

void PrintTo(const Loss& loss, std::ostream* out) { *out << loss.name; }

void flip_last_block(const std::string& segment) {
  std::fstream file(segment);
  const auto flipped = static_cast<char>(file.seekg(-100, std::ios::end).get() ^ 1);
  file.seekp(-100, std::ios::end) << flipped;
}

// Its other threads go on serving until the one that takes the signal gets a core.
void stop(ShuffleDaemon& daemon) {
  daemon.signal(SIGSTOP);
  siginfo_t state{};
  EXPECT_EQ(waitid(P_PID, static_cast<id_t>(daemon.id()), &state, WSTOPPED | WNOWAIT), 0);
}

constexpr std::array kLosses{
    Loss{"Killed", [](ShuffleDaemon& daemon) { daemon.kill(); }},
    Loss{"Stopped", stop},
    Loss{"WipedAndRestarted",
         [](ShuffleDaemon& daemon) {
           daemon.wipe();
           daemon.start();
         }},
    Loss{"WipedWhileItRuns",
         [](ShuffleDaemon& daemon) { std::filesystem::remove_all(daemon.applications()); }},
    Loss{"ByteFlipped", [](ShuffleDaemon& daemon) { flip_last_block(daemon.files().at(0)); }},
    Loss{"FileCutShort",
         [](ShuffleDaemon& daemon) { std::filesystem::resize_file(daemon.files().at(0), 1000); }},
    Loss{"FileMissing",
         [](ShuffleDaemon& daemon) { std::filesystem::remove(daemon.files().at(0)); }}};

class LostOutput : public testing::TestWithParam<Loss> {
 protected:
  void SetUp() override {
    site.start_both();
    site.give_up_quickly();
    if (std::string_view(GetParam().name) == "Stopped")
      site.conf.set("spark.shuffle.io.connectionTimeout", "1s");
  }

  Site site;
};

TEST_P(LostOutput, CostsOnlyThatDaemonsMaps) {
  Maps own;
  site.run_with_fault([&] {
    own = maps_of(site.first);
    GetParam().strike(site.first);
  });
  EXPECT_EQ(own.size(), kMaps / 2);
  EXPECT_EQ(site.notes.reruns(), own);
}

TEST_P(LostOutput, CostsNoMapWithTwoReplicas) {
  site.conf.set("spark.faro.service.replicas", "2");
  site.run_with_fault([&] {
    EXPECT_EQ(maps_of(site.first).size(), kMaps);
    GetParam().strike(site.first);
  });
  EXPECT_EQ(site.notes.reruns(), Maps());
}

INSTANTIATE_TEST_SUITE_P(Daemon, LostOutput, testing::ValuesIn(kLosses));

TEST(KilledDaemon, DuringTheMapStageCostsOnlyTheMapsThatItHad) {
  Site site;
  site.start_both();
  site.give_up_quickly();
  Maps own;
  site.run_with_fault("map", 6, [&](const std::vector<pid_t>&) {
    own = maps_of(site.first);
    site.first.kill();
  });
  EXPECT_EQ(own.size(), 3);
  EXPECT_EQ(site.notes.reruns(), own);
}

TEST(KilledDaemon, BothReplicasCostEveryMapOnce) {
  Site site;
  site.start_both();
  site.conf.set("spark.faro.service.replicas", "2");
  site.run_with_fault([&] {
    for (ShuffleDaemon* daemon : {&site.first, &site.second}) {
      daemon->wipe();
      daemon->start();
    }
  });
  EXPECT_EQ(site.notes.reruns(), (Maps{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}));
}

TEST(FlippedByte, InAMergedSegmentCostsOnlyThatDaemonsMaps) {
  Site site;
  site.start_both();
  site.job().run();
  ASSERT_TRUE(eventually([&] { return site.first.files().size() == 1; }));
  const Maps own = maps_of(site.first);
  flip_last_block(site.first.files().at(0));
  site.job().run();
  EXPECT_EQ(own.size(), kMaps / 2);
  EXPECT_EQ(site.notes.reruns(), own);
}

/// Has the kernel kill a daemon within the system call that causes an event in its one
/// application's folder, so that it gets no further.
class Tripwire {
 public:
  Tripwire(const ShuffleDaemon& daemon, std::uint32_t event) : watch_(inotify_init1(IN_CLOEXEC)) {
    const auto folder = std::filesystem::path(daemon.files().at(0)).parent_path();
    if (fcntl(watch_, F_SETOWN, daemon.id()) != 0 || fcntl(watch_, F_SETSIG, SIGKILL) != 0 ||
        fcntl(watch_, F_SETFL, O_ASYNC) != 0 ||
        inotify_add_watch(watch_, folder.c_str(), event) < 0) {
      throw_errno("watch", folder.string());
    }
  }
  Tripwire(const Tripwire&) = delete;
  Tripwire& operator=(const Tripwire&) = delete;
  ~Tripwire() { close(watch_); }

 private:
  int watch_;
};

struct Moment {
  const char* name;
  const char* stage;  ///< The daemon dies of what follows the start of this task.
  std::uint32_t task;
  std::uint32_t event;
  std::size_t least_segments;  ///< What it leaves behind, which shows that the moment was met.
  std::size_t least_unfinished;
};

void PrintTo(const Moment& moment, std::ostream* out) { *out << moment.name; }

// The first read starts a merge.
constexpr std::array kMoments{
    Moment{"WhileItWritesAPut", "map", 6, IN_MODIFY, 6, 1},
    Moment{"BeforeItAnswersAPut", "map", 6, IN_MOVED_TO, 7, 0},
    Moment{"WhileItWritesAMerge", "reducer", 0, IN_MODIFY, kMaps, 1},
    Moment{"OnceAMergeHasItsName", "reducer", 0, IN_MOVED_TO, kMaps + 1, 0},
    Moment{"WhileAMergesInputsGo", "reducer", 0, IN_DELETE, 2, 0}};

class Restart : public testing::TestWithParam<Moment> {};

TEST_P(Restart, CostsNoMap) {
  const Moment moment = GetParam();
  Site site;
  site.start(site.first);
  site.rows_per_map = 1500;
  site.run_with_fault(moment.stage, moment.task, [&](const std::vector<pid_t>&) {
    {
      const Tripwire tripwire(site.first, moment.event);
      site.notes.release_all();
      EXPECT_EQ(site.first.wait().status, 128 + SIGKILL);
    }
    EXPECT_GE(site.first.files().size(), moment.least_segments);
    EXPECT_GE(site.first.files(".tmp").size(), moment.least_unfinished);
    site.first.start();
  });
  site.job().run();
  EXPECT_EQ(site.notes.reruns(), Maps());
  EXPECT_TRUE(eventually([&] { return site.first.files().size() == 1; }));
  EXPECT_EQ(maps_of(site.first).size(), kMaps);
  site.context().stop();
  EXPECT_TRUE(eventually([&] { return holds_nothing(site.first); }));
}

INSTANTIATE_TEST_SUITE_P(Daemon, Restart, testing::ValuesIn(kMoments));

TEST(StoppedDaemon, EndsWellAndItsRestartCostsNoMap) {
  Site site;
  site.start_both();
  site.run_with_fault([&] {
    site.first.signal(SIGTERM);
    EXPECT_EQ(site.first.wait().status, 0);
    site.notes.release_all();
    EXPECT_TRUE(eventually([&] { return site.second.metric("gets_total") > 0; }));
    site.first.start();
  });
  EXPECT_EQ(site.notes.reruns(), Maps());
}

// As a pod may that keeps its volume.
TEST(MovedDaemon, IsFoundAtItsNewAddressAndCostsNoMap) {
  Site site;
  site.start(site.first);
  site.second.add_to(site.conf);
  site.run_with_fault([&] {
    site.first.kill();
    std::filesystem::rename(site.first.folder(), site.second.folder());
    site.second.start();
  });
  EXPECT_EQ(site.notes.reruns(), Maps());
  site.context().stop();
  EXPECT_TRUE(eventually([&] { return holds_nothing(site.second); }));
}

TEST(Speculation, TheFasterAttemptsOutputIsRead) {
  Site site;
  site.start_both();
  site.conf.set("spark.speculation", "true")
      .set("spark.speculation.quantile", "0.95")
      .set("spark.speculation.interval", "10ms")
      .set("spark.speculation.minTaskRuntime", "1ms");
  site.notes.hold("map", 3);
  site.job().run();
  EXPECT_EQ(site.notes.reruns(), Maps{3});
}

}  // namespace
}  // namespace faro::test
