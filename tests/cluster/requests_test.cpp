// What faro asks of cluster managers, and makes of their answers. tests/cluster/managers has real
// ones.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <map>

#include "faro/base/text.h"
#include "faro/cluster/bootstrap.h"
#include "faro/cluster/executor_start.h"
#include "faro/net/detail/sealing.h"
#include "faro/net/node.h"
#include "managers/bootstraps.h"
#include "managers/remote_executor.h"
#include "managers/slurm_allocation.h"
#include "managers/spark_submit.h"
#include "process/command.h"
#include "process/process.h"
#include "support/errors.h"
#include "support/paths.h"
#include "support/process.h"

namespace faro::test {
namespace {

Conf conf_of(std::string_view assignments) {
  Conf conf;
  for (const std::string& assignment : split_list(assignments, ';')) conf.assign(assignment);
  return conf;
}

std::vector<SlurmNode> three_nodes(const std::string& mem_per_cpu = "") {
  return slurm_nodes({"7", "n[1-3]", "8(x2),3", "", mem_per_cpu},
                     {"NodeName=n1 Arch=x86_64 NodeAddr=a1", "NodeName=n2 NodeAddr=a2 OS=Linux 6",
                      "NodeName=n3 NodeAddr=a3", ""});
}

// Each as host:cores:megabytes.
std::string places(std::string_view settings, const std::string& mem_per_cpu = "") {
  std::vector<std::string> texts;
  for (const Container& place :
       slurm_containers(three_nodes(mem_per_cpu), Request::parse(conf_of(settings))))
    texts.push_back(fmt::format("{}:{}:{}", place.host, place.cores, place.memory / kMiB));
  return join(texts, " ");
}

std::string salloc(std::string_view settings, std::string_view nodes = "") {
  const Conf conf = conf_of(settings);
  return join(salloc_arguments(salloc_request(conf, listed_nodes(split_list(nodes))), conf), " ");
}

TEST(SlurmPlaces, FillTheAllocationWithinTheSettings) {
  EXPECT_EQ(places(""), "a1:8:1024 a2:8:1024 a3:3:1024");
  EXPECT_EQ(places("spark.cores.max=10"), "a1:8:1024 a2:2:1024");
  EXPECT_EQ(places("spark.executor.cores=4"), "a1:4:1024 a1:4:1024 a2:4:1024 a2:4:1024");
  EXPECT_EQ(places("spark.executor.cores=3;spark.cores.max=7"), "a1:3:1024 a2:3:1024");
  EXPECT_EQ(places("spark.executor.instances=4"), "a1:1:1024 a1:1:1024 a2:1:1024 a3:1:1024");
  EXPECT_EQ(places("", "100"), "a1:8:600 a2:8:600 a3:3:225");
  EXPECT_EQ(places("spark.executor.cores=2;spark.executor.memory=500m", "100"),
            "a1:2:500 a2:2:500");
}

TEST(SlurmPlaces, AreRefusedIfTheyDoNotFit) {
  for (const char* settings : {"spark.executor.cores=9", "spark.executor.memory=1g",
                               "spark.executor.cores=8;spark.executor.instances=3"}) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"8 CPUs and 800.0 MiB", "allocate more"},
                           [&] { places(settings, "100"); }));
  }
  for (const char* cpus : {"", "2,2", "x", "2(x4000000000)"}) {
    EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"SLURM_JOB_CPUS_PER_NODE"},
                           [&] { slurm_nodes({"7", "n1", cpus}, {"NodeName=n1 NodeAddr=a"}); }));
  }
}

TEST(Salloc, AsksForWhatTheSettingsSay) {
  EXPECT_EQ(salloc(""), "--ntasks=2 --cpus-per-task=1");
  EXPECT_EQ(salloc("spark.cores.max=1"), "--ntasks=1 --cpus-per-task=1");
  EXPECT_EQ(salloc("spark.cores.max=9;spark.executor.cores=4;spark.executor.memory=10g"),
            "--ntasks=2 --cpus-per-task=4 --mem-per-cpu=2816M");
  EXPECT_EQ(salloc("spark.executor.instances=3;spark.executor.memory=1g;"
                   "spark.executor.memoryOverhead=100;spark.faro.slurm.options=-pshort \t-wa,b"),
            "--ntasks=3 --cpus-per-task=1 --mem-per-cpu=1124M -pshort -wa,b");
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"--partition=short"},
                         [] { salloc("spark.faro.slurm.options=-p short"); }));
  EXPECT_TRUE(fails_with(ErrorCode::invalid_argument, {"spark.cores.max"},
                         [] { salloc("spark.cores.max=2;spark.executor.cores=3"); }));
}

TEST(Salloc, FitsWhatIsLeftOpenToASmallCluster) {
  EXPECT_EQ(salloc("", "n 1 1,n 1 1"), "--ntasks=1 --cpus-per-task=1");
  EXPECT_EQ(salloc("", "m 1 1,n 1 1"), "--ntasks=2 --cpus-per-task=1");
  EXPECT_EQ(salloc("spark.executor.instances=2", "n 1 1"), "--ntasks=2 --cpus-per-task=1");
  EXPECT_EQ(salloc("spark.cores.max=99", "m 2 1,n 3 1"), "--ntasks=5 --cpus-per-task=1");
  EXPECT_EQ(salloc("spark.cores.max=4", "m 2 1,n 3 1"), "--ntasks=4 --cpus-per-task=1");
  EXPECT_EQ(salloc("spark.executor.cores=2", "n 3 1"), "--ntasks=1 --cpus-per-task=2");
  EXPECT_EQ(salloc("spark.executor.memory=1g", "n 2 1"), "--ntasks=2 --cpus-per-task=1");
  EXPECT_EQ(salloc("spark.executor.memory=1g", "n 2 2048"),
            "--ntasks=1 --cpus-per-task=1 --mem-per-cpu=1408M");
}

std::vector<Setting> own_settings() {
  std::vector<Setting> own{kMaster, kExecutorMemory, kCoresMax, {.key = "spark.shuffle.manager"}};
  own.insert(own.end(), net_settings().begin(), net_settings().end());
  return own;
}

struct Launching {
  explicit Launching(std::string_view settings) : conf(conf_of(settings)) {}

  Conf conf;
  Registry registry;
  LaunchSpec spec{Master::parse(conf), conf, registry, {"/scratch/faro-x"}, own_settings(), "hush"};
};

TEST(Holder, GetsSparksKeysAndNotFaros) {
  const auto passed = [](std::string_view settings) {
    std::map<std::string, std::string> last;
    for (auto& [key, value] : settings_for_spark(Launching(settings).spec, {})) last[key] = value;
    last.erase("spark.app.name");
    return last;
  };
  using Map = std::map<std::string, std::string>;
  EXPECT_EQ(
      passed("spark.shuffle.manager=hash;spark.yarn.queue=q;SPARK.CORES.MAX=4;"
             "spark.executor.memory=64m;spark.authenticate.secret=hush"),
      (Map{
          {"spark.yarn.queue", "q"}, {"spark.cores.max", "4"}, {"spark.executor.memory", "512m"}}));
  EXPECT_EQ(passed("spark.authenticate=true;spark.authenticate.secret.file=f"),
            (Map{{"spark.authenticate", "true"}, {"spark.authenticate.secret", "hush"}}));
}

TEST(Bootstrap, SendsAnExecutorTowardTheDriver) {
  const auto driver_host = [](const std::string& settings) {
    const Launching launch("spark.master=slurm;" + settings);
    const Container place{"n", "127.0.1.1", 1, kGiB};
    return make_bootstrap(launch.spec, listening_conf(launch.conf, {place}), "", ExecutorId(0),
                          place)
        .driver_host;
  };
  EXPECT_EQ(driver_host(""), "127.0.0.1");
  EXPECT_EQ(driver_host("spark.faro.network.bindAddress=ib0.login"), "ib0.login");
  EXPECT_EQ(driver_host("spark.faro.network.bindAddress=0.0.0.0"), "");
}

TEST(Bootstrap, IsSealedToOneExecutor) {
  const net::SealKeys keys;
  RemoteExecutor executor;
  EXPECT_FALSE(executor.heard("a prolog's greeting"));
  EXPECT_TRUE(executor.heard("0: faro-executor-key " + keys.public_hex() + "\r"));
  const Bytes framed = executor.sealed(as_bytes("the secret"));
  EXPECT_EQ(as_text(framed).find("secret"), std::string_view::npos);
  const ByteView sealed = ByteView(framed).subspan(4);
  EXPECT_EQ(as_text(keys.unseal(sealed)), "the secret");
  EXPECT_TRUE(
      fails_with(ErrorCode::bad_data, {"changed"}, [&] { net::SealKeys().unseal(sealed); }));

  RemoteExecutor garbled;
  garbled.heard("faro-executor-key 12");
  EXPECT_TRUE(garbled.sealed(as_bytes("the secret")).empty());
  EXPECT_EQ(garbled.wait(), "its key was garbled on the way");
}

TEST(Bootstrap, AnExecutorThatIsDismissedAtOnceStillRemovesItsPredecessorsFiles) {
  const TempDir folder;
  for (int file = 0; file < 500; ++file) folder.write(fmt::format("scratch/stale/{}", file), "");
  Bootstrap bootstrap{ExecutorId(1), 1};
  bootstrap.stale_folders = {folder / "scratch/stale"};
  run({"sh", "-c", R"(exec "$0" "$1" <"$2")", build_path("bin/faro"), kExecutorFlag,
       folder.write("input", as_text(with_size(encode(bootstrap))))});
  EXPECT_EQ(paths_below(folder / "scratch").size(), 0U);
}

// Its siblings may be about to make their folders in there.
TEST(Bootstrap, AnExecutorThatIsDismissedLeavesTheDriversFolder) {
  const TempDir folder;
  folder.write("driver/executor-1/block", "");
  Bootstrap bootstrap{ExecutorId(1), 1};
  bootstrap.scratch_parents = {folder / "driver/executor-1"};
  Command executor({.words = {build_path("bin/faro"), kExecutorFlag}});
  executor.signal(SIGSTOP);  // So that it finds the bootstrap and the dismissal together.
  executor.write(with_size(encode(bootstrap)));
  executor.end_input();
  executor.signal(SIGCONT);
  ASSERT_TRUE(executor.wait_for(std::chrono::minutes(1)));
  EXPECT_TRUE(std::filesystem::exists(folder / "driver"));
}

testing::AssertionResult start_fails(const std::string& variable, const std::string& master,
                                     int status, std::string_view words) {
  const TempDir folder;
  const Outcome outcome =
      run({"env", "--unset=SLURM_JOB_ID", variable, build_path("bin/faro"), "run", "wordcount",
           folder.write("in", "a"), folder / "out", "--master", master});
  if (outcome.status == status && outcome.err.find(words) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << outcome.status << ": " << outcome.err;
}

TEST(Masters, SayWhatIsMissing) {
  // A port that is taken, and where nothing listens.
  const int port = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  ASSERT_EQ(bind(port, reinterpret_cast<sockaddr*>(&address), size), 0);
  getsockname(port, reinterpret_cast<sockaddr*>(&address), &size);
  const std::string nobody = fmt::format("127.0.0.1:{}", ntohs(address.sin_port));

  const TempDir home;
  const std::string at_home = "SPARK_HOME=" + home.path();
  EXPECT_TRUE(start_fails("SPARK_HOME=", "spark://" + nobody, 2, "SPARK_HOME is not set"));
  EXPECT_TRUE(start_fails(at_home, "spark://" + nobody, 2, "holds no bin/spark-submit"));
  chmod(home.write("bin/spark-submit", "").c_str(), 0700);
  EXPECT_TRUE(
      start_fails(at_home, "Spark://" + nobody, 1, "cannot reach the Spark master at " + nobody));
  EXPECT_TRUE(start_fails("PATH=" + home.path(), "SLURM", 1, "needs Slurm's commands in PATH"));
  for (const char* master :
       {"spark://localhost", "spark://localhost:99999", "spark://:1", "yarn://"})
    EXPECT_TRUE(start_fails(at_home, master, 2, "spark://HOST:PORT, yarn, slurm"));
  close(port);
}

}  // namespace
}  // namespace faro::test
