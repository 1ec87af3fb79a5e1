// Runs under scripts/with-cluster, whose two nodes have 2 cores and 2 GB each.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "faro/base/text.h"
#include "faro/core/run.h"
#include "held_job.h"
#include "support/eventually.h"
#include "support/paths.h"
#include "support/text.h"

namespace faro::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTwoOfOneCore = "spark.executor.cores 1\nspark.cores.max 2\n";

bool on_slurm() { return cluster_variable("FARO_CLUSTER_MASTER") == "slurm"; }

// Empty if the file is gone.
std::string text_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

std::string proc_file(pid_t process, std::string_view name) {
  return text_of(fmt::format("/proc/{}/{}", process, name));
}

bool has_quit(pid_t process) { return proc_file(process, "cmdline").empty(); }

std::string spark_figure(const std::string& name) {
  const std::string json =
      run({"curl", "--silent", "--noproxy", "*", cluster_variable("FARO_CLUSTER_UI") + "/json/"})
          .out;
  // The workers come first, and the sums last.
  const std::size_t colon = json.find(':', json.rfind('"' + name + '"'));
  return std::to_string(std::stoi(json.substr(colon + 1)));
}

std::string queue(const std::string& format) {
  return std::string(trim(run({"squeue", "--noheader", "--format=" + format}).out));
}

bool all_is_given_back() {
  return eventually(
      [] { return on_slurm() ? queue("%i").empty() : spark_figure("coresused") == "0"; });
}

// Every command line on this machine, and what the cluster has written.
std::string all_that_others_see() {
  std::string seen;
  for (const auto& entry : fs::directory_iterator("/proc"))
    seen += text_of(entry.path() / "cmdline");
  for (const std::string& path : paths_below(cluster_variable("FARO_CLUSTER_DIR"))) {
    if (fs::is_regular_file(path)) seen += text_of(path);
  }
  return seen;
}

Outcome count_words(const std::string& settings, Words wrapper = {}) {
  const TempDir folder;
  wrapper.insert(wrapper.end(),
                 {build_path("bin/faro"), "run", "wordcount", folder.write("in", "a b a\n"),
                  folder / "out", "--master", cluster_variable("FARO_CLUSTER_MASTER"),
                  "--properties-file", folder.write("settings", settings)});
  return run(wrapper);
}

class Cluster : public testing::Test {
  void TearDown() override { EXPECT_TRUE(all_is_given_back()); }
};
using Slurm = Cluster;
using Spark = Cluster;

TEST_F(Cluster, CountsRightWhenAnExecutorIsKilled) {
  const std::string secret = fmt::format("a-secret-of-process-{}", getpid());
  const TempDir plugins;
  fs::copy(build_path("tests/plugins/managers/managers_codec.so"), plugins / "own.so");
  HeldJob job(
      fmt::format("{}spark.executor.memory 600m\nspark.authenticate.secret {}\n"
                  "spark.app.name 'a name; $(false)'\nspark.log.level DEBUG\n"
                  "spark.faro.plugins {}\nspark.io.compression.codec rle\n",
                  kTwoOfOneCore, secret, plugins / "own.so"));
  const std::set<pid_t> first = job.await_executors(2);
  const pid_t victim = *first.begin();

  const std::string seen = all_that_others_see();
  EXPECT_TRUE(has(seen, "'a name; $(false)'"));
  EXPECT_FALSE(has(seen + proc_file(victim, "environ"), secret));
  EXPECT_FALSE(has(proc_file(victim, "cmdline"), kHeldWordCount));
  if (on_slurm()) {
    EXPECT_EQ(queue("%C %m"), "2 984M");
  } else {
    EXPECT_EQ(spark_figure("coresused") + " " + spark_figure("memoryused"), "2 1200");
    const std::string mapped = proc_file(victim, "maps");
    for (const char* shipped : {"/bin/managers_test", "/lib/libfaro_core", "-own.so", "-sort.so"})
      EXPECT_TRUE(has(mapped, shipped)) << shipped;
    EXPECT_FALSE(has(mapped, build_path("")) || has(mapped, plugins.path())) << mapped;
  }

  kill(victim, SIGKILL);
  std::set<pid_t> all = job.await_executors(3);
  if (!on_slurm()) {
    // The parent is Spark's own executor, which the cluster replaces.
    const std::string status = proc_file(*first.rbegin(), "status");
    kill(std::stoi(status.substr(status.find("PPid:") + 5)), SIGKILL);
    all = job.await_executors(4);
  }
  const Outcome outcome = job.finish();
  EXPECT_EQ(outcome.out, "2 cores\n");
  EXPECT_TRUE(has(outcome.err, on_slurm() ? "Killed" : "was lost: its process ended by signal 9"))
      << outcome.err;
  EXPECT_FALSE(has(outcome.err + all_that_others_see(), secret));
  EXPECT_TRUE(eventually([&] { return std::ranges::all_of(all, has_quit); }));
}

TEST_F(Cluster, AllIsGivenBackWhenTheDriverIsKilled) {
  HeldJob job("spark.executor.cores 2\nspark.cores.max 3\n");
  const pid_t executor = *job.await_executors(1).begin();
  EXPECT_EQ(on_slurm() ? queue("%C") : spark_figure("coresused"), "2");
  EXPECT_FALSE(job.scratch_is_empty());
  kill(job.driver(), SIGKILL);
  EXPECT_TRUE(all_is_given_back());
  EXPECT_TRUE(eventually([&] { return has_quit(executor) && job.scratch_is_empty(); }));
}

TEST_F(Spark, SaysWhatNoWorkerHas) {
  const Outcome outcome = count_words("spark.executor.memory 64g");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.err, "an executor with 1 core and 65536 MiB")) << outcome.err;
  EXPECT_TRUE(has(outcome.err, "largest worker has 2 cores and 2048 MiB"));
}

TEST_F(Spark, GivesUpWhileTheWorkersAreBusy) {
  HeldJob full("spark.cores.max 4");
  full.await_executors(2);
  const Outcome outcome = count_words("spark.faro.cluster.timeout 1s");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.err, "needs a worker with that much free")) << outcome.err;
  full.finish();
}

TEST_F(Spark, PassesOnWhySparkDidNotStart) {
  const Outcome outcome = count_words("", {"env", "JAVA_HOME=/nowhere"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.err, "spark-submit exited with status")) << outcome.err;
}

TEST_F(Spark, KeepsShufflesInTheWorkersOwnFolders) {
  const auto shuffle_files = [] {
    return std::ranges::count_if(
        paths_below(cluster_variable("FARO_CLUSTER_DIR")),
        [](const std::string& path) { return has(path, "/faro-") && has(path, "/shuffle_"); });
  };
  HeldJob job("spark.executor.cores 1\nspark.cores.max 1\n", {}, false);
  job.await_executors(1);
  EXPECT_GT(shuffle_files(), 0);
  job.finish();
  EXPECT_EQ(shuffle_files(), 0);
}

TEST_F(Spark, RefusesAClusterThatEncryptsItsFilesUnlessThatIsOverridden) {
  const TempDir conf;
  conf.write("spark-defaults.conf",
             text_of(cluster_variable("SPARK_CONF_DIR") + "/spark-defaults.conf") +
                 "spark.io.encryption.enabled true\n");
  const Words wrapper{"env", "SPARK_CONF_DIR=" + conf.path()};
  const Outcome outcome = count_words("", wrapper);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(has(outcome.err, "faro does not encrypt its files")) << outcome.err;
  EXPECT_EQ(count_words("spark.io.encryption.enabled false\nspark.cores.max 1", wrapper).status, 0);
}

// PrivateData=nodes does not hold for the user of the daemons, so two scripts refuse in its place.
TEST_F(Slurm, RunsWhereNodesAreHidden) {
  const TempDir commands;
  for (const char* name : {"sinfo", "scontrol"}) {
    fs::permissions(commands.write(name, R"(#!/bin/sh
[ "$2" = hostnames ] && PATH=${PATH#*:} exec scontrol "$@"
echo 'slurm_load_node: Access/permission denied' >&2
exit 1
)"),
                    fs::perms::owner_all);
  }
  const std::string path = fmt::format("PATH={}:{}", commands.path(), cluster_variable("PATH"));
  EXPECT_EQ(HeldJob("", {"env", path}).finish().out, "2 cores\n");
  EXPECT_EQ(HeldJob("", {"salloc", "--nodes=2", "--ntasks=3", "env", path}).finish().out,
            "3 cores\n");
}

TEST_F(Slurm, FillsTheAllocationThatItRunsIn) {
  HeldJob job("", {"salloc", "--nodes=2", "--ntasks=4", "--mem-per-cpu=200M"});
  const std::set<pid_t> first = job.await_executors(2);
  EXPECT_EQ(queue("%C"), "4");
  kill(*first.begin(), SIGKILL);
  job.await_executors(3);
  EXPECT_EQ(job.finish().out, "4 cores\n");
}

TEST_F(Slurm, TakesTheWholeClusterIfThatIsBelowTheMostCores) {
  EXPECT_EQ(HeldJob("spark.cores.max 64").finish().out, "4 cores\n");
}

TEST_F(Slurm, RunsInABatchScriptAndInAStep) {
  const std::string two = "spark.executor.instances 2";
  EXPECT_EQ(count_words(two, {"srun", "--cpus-per-task=2", "--mem=500M"}).status, 0);
  const TempDir folder;
  const std::string script = folder.write("job", "#!/bin/sh\nexec \"$@\"\n");
  EXPECT_EQ(count_words(two, {"sbatch", "--wait", "--output=" + folder / "log", "--nodes=2",
                              "--ntasks-per-node=2", script})
                .status,
            0)
      << text_of(folder / "log");
}

TEST_F(Slurm, ReplacesAnExecutorThatFallsSilent) {
  HeldJob job("spark.storage.blockManagerHeartbeatTimeoutMs 4s");
  const pid_t frozen = *job.await_executors(2).begin();
  kill(frozen, SIGSTOP);
  job.await_executors(3);
  EXPECT_TRUE(eventually([&] { return has_quit(frozen); }));
  EXPECT_TRUE(has(job.finish().err, "it was silent"));
}

TEST_F(Slurm, FailsWhenItsJobIsCancelled) {
  HeldJob job("");
  job.await_executors(2);
  ASSERT_EQ(run({"scancel", queue("%i")}).status, 0);
  const Outcome outcome = job.wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.err, "Slurm has ended job")) << outcome.err;
  EXPECT_TRUE(eventually([&] { return job.scratch_is_empty(); }));
}

TEST_F(Slurm, GivesItsJobBackWhenSallocIsKilled) {
  HeldJob job("");
  job.await_executors(2);
  kill(std::stoi(run({"pgrep", "--parent", std::to_string(job.driver()), "salloc"}).out), SIGKILL);
  const Outcome outcome = job.wait();
  EXPECT_TRUE(has(outcome.err, "salloc ended by signal 9")) << outcome.err;
}

TEST_F(Slurm, LeavesNoFileWhenEachExecutorIsKilled) {
  HeldJob job("spark.task.maxFailures 1");
  for (const pid_t executor : job.await_executors(2)) kill(executor, SIGKILL);
  EXPECT_EQ(job.wait().status, 1);
  EXPECT_TRUE(eventually([&] { return job.scratch_is_empty(); }));
}

TEST_F(Slurm, SaysWhatItCannotHave) {
  for (const char* settings :
       {"spark.executor.cores 64", "spark.executor.instances 5", "spark.executor.memory 64g",
        "spark.cores.max 3\nspark.faro.slurm.options --nodes=3",
        "spark.faro.slurm.options --partition=none"}) {
    const Outcome outcome = count_words(settings);
    EXPECT_EQ(outcome.status, 1) << settings;
    EXPECT_TRUE(has(outcome.err, "Slurm did not grant") ||
                has(outcome.err, "Slurm can never grant"))
        << outcome.err;
  }
  const Outcome inside = count_words("spark.executor.cores 2", {"salloc", "--ntasks=1"});
  EXPECT_EQ(inside.status, 2);
  EXPECT_TRUE(has(inside.err, "largest node has 1 CPU")) << inside.err;
}

TEST_F(Slurm, LeavesTheQueueAtItsTimeoutAtASignalAndAtItsDeath) {
  HeldJob full("spark.executor.instances 4");
  full.await_executors(4);
  const auto only_that_one_is_left = [] { return eventually([] { return queue("%t") == "R"; }); };

  const Outcome outcome = count_words("spark.faro.cluster.timeout 3s");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(has(outcome.err, "waiting for Slurm to grant")) << outcome.err;
  EXPECT_TRUE(only_that_one_is_left());

  for (const int signal : {SIGTERM, SIGKILL}) {
    HeldJob queued("");
    ASSERT_TRUE(eventually([] { return has(queue("%t"), "PD"); }));
    kill(queued.driver(), signal);
    EXPECT_TRUE(only_that_one_is_left());
    EXPECT_EQ(queued.wait().status, 128 + signal);
  }
  full.finish();
}

}  // namespace
}  // namespace faro::test

int main(int argc, char** argv) {
  if (argc > 2 && std::string_view(argv[1]) == faro::test::kHeldWordCount) {
    faro::test::held_folder = argv[2];
    return faro::run(argc, argv, faro::test::held_word_count);
  }
  faro::serve_if_executor(argc, argv);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
