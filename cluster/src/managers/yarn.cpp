// All that is particular to YARN, outside the holder. The rest is spark_cluster.cpp.

#include "managers/yarn.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "faro/base/detail/numbers.h"
#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "faro/cluster/deployment.h"
#include "faro/cluster/executor_start.h"
#include "faro/cluster/request.h"
#include "managers/aws_variables.h"
#include "managers/holder.h"
#include "managers/remote_executor.h"

namespace faro {
namespace {

void need_hadoop_configuration() {
  for (const char* name : {"HADOOP_CONF_DIR", "YARN_CONF_DIR"}) {
    const char* folder = secure_getenv(name);
    if (folder != nullptr && std::filesystem::is_directory(folder)) return;
  }
  throw Error(ErrorCode::invalid_argument,
              "HADOOP_CONF_DIR names no folder; the master yarn needs it to name the one with the "
              "cluster's yarn-site.xml and core-site.xml");
}

// The files that the options name are not on the driver's machine, so the settings that they gave
// take their place. The driver's `main` gets these words, and no command line shows them.
std::vector<std::string> deployed_command_line(const Conf& given, const std::string& carried) {
  Conf conf = given.with_references_resolved();
  conf.set(kPlugins.key, "");
  add_aws_variables(conf);
  const std::vector<std::string>& words = program_command_line();
  std::vector<std::string> deployed;
  bool takes_settings = false;
  std::size_t i = 0;
  for (; i < words.size() && words[i] != "--"; ++i) {
    const std::string name = words[i].substr(0, words[i].find('='));
    const bool is_setting = name == "--conf" || name == "--properties-file";
    takes_settings |= is_setting || name == "--deploy-mode";
    if (is_setting && name == words[i]) ++i;
    if (!is_setting)
      deployed.push_back(i > 0 && !carried.empty() && words[i] == carried ? "/dev/stdin"
                                                                          : words[i]);
  }
  for (const Conf::Entry& entry : takes_settings ? conf.entries() : std::vector<Conf::Entry>())
    deployed.insert(deployed.end(), {"--conf", entry.key + "=" + entry.value});
  for (; i < words.size(); ++i) deployed.push_back(words[i]);
  return deployed;
}

}  // namespace

bool must_deploy(const Conf& conf) {
  if (holder_socket() || conf.text(kDeployMode) != "cluster") return false;
  if (equal_ignoring_case(conf.text(kMaster), kYarn)) return true;
  // A file of settings may be meant for Spark on YARN, and serve other masters too.
  if (conf.find(kDeployMode.key)->source.starts_with("--"))
    conf.reject(kDeployMode, "client, unless the master is yarn");
  return false;
}

int deploy_driver(const LaunchSpec& spec, const std::string& carried) {
  using namespace std::chrono_literals;
  need_hadoop_configuration();
  Bootstrap start{.command_line = deployed_command_line(spec.conf, carried)};
  start.conf.set(kDeployedFolder, std::filesystem::current_path().string());
  start.conf.set(kDeployedInput, carried.empty() ? "" : read_file(carried, 16 * kMiB));
  RemoteExecutor driver;
  std::atomic<bool> has_key = false;
  std::atomic<int> status = -1;
  const auto hear = [&](const Holder::Words& words) {
    if (words[0] == "key") has_key = driver.heard(words[1]);
    if (words[0] == "exited") status = leading_number<int>(words[1]);
    if (words[0] == "stdout") std::fwrite(words[1].data(), 1, words[1].size(), stdout);
    if (words[0] == "stderr") {
      std::fflush(stdout);
      std::fwrite(words[1].data(), 1, words[1].size(), stderr);
    }
  };
  Holder holder(spec, {hear, [&](const std::string& cause) { driver.ended(cause); }});
  holder.prepare(spec, {});
  holder.say({"deploy"});

  const auto is_over = [&] {
    if (status >= 0) return true;
    if (const std::optional<Error> failure = holder.failure()) throw Error(*failure);
    return false;
  };
  await_answer(
      spec.conf, spec.log, [&] { return holder.awaited_acceptance(); },
      [&] { return is_over() || holder.queued(); });
  await_grant(
      spec.conf, spec.log, [&] { return "YARN to start the driver of " + *holder.queued(); },
      [&] { return is_over() || has_key; });
  if (has_key) {
    spec.log(LogLevel::info, "the driver runs as " + holder.queued().value_or(""));
    holder.say({"begin", as_text(driver.sealed(encode(start)))});
  }
  while (!is_over()) std::this_thread::sleep_for(50ms);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw_errno("write", "to stdout");
  return status;
}

std::unique_ptr<Cluster> open_yarn_cluster(const LaunchSpec& spec) {
  if (must_deploy(spec.conf))
    spec.conf.reject(kDeployMode, "client, unless the program uses faro::run or run_driver");
  if (!holder_socket()) need_hadoop_configuration();
  return open_spark_cluster(spec, {});
}

}  // namespace faro
