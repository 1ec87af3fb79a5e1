#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "faro/base/text.h"
#include "faro/cluster/executor_start.h"
#include "faro/net/detail/routes.h"
#include "managers/cluster.h"
#include "managers/remote_executor.h"
#include "managers/slurm_job.h"

namespace faro {
namespace {

void print_line(std::FILE* to, std::string_view line) {
  const std::string whole = std::string(line) + '\n';
  std::fwrite(whole.data(), 1, whole.size(), to);
  std::fflush(to);
}

/// An executor as a job step. Its output becomes the driver's. If srun is killed, Slurm ends the
/// step.
class SlurmStep final : public ExecutorHandle {
 public:
  SlurmStep(std::vector<std::string> srun, std::string node, const Logger& log)
      : node_(std::move(node)),
        command_(
            {.words = std::move(srun),
             .on_output =
                 [this](std::string_view line) {
                   if (!executor_.heard(line)) print_line(stdout, line);
                 },
             .on_error = [this, log](std::string_view line) { hear_error(line, log); },
             .on_end = [this](const ChildProcess::End& end) { executor_.ended(cause(end)); }}) {}

  std::string describe() const override { return "a step on the node " + node_; }
  void send(ByteView bootstrap) override { command_.write(executor_.sealed(bootstrap)); }
  void dismiss() override { command_.end_input(); }
  void kill() override {
    dismiss();
    executor_.presume_dead();
  }
  std::string wait() override { return executor_.wait(); }

 private:
  void hear_error(std::string_view line, const Logger& log) {
    if (!line.starts_with("srun: ") && !line.starts_with("slurmstepd")) {
      return print_line(stderr, line);
    }
    log(LogLevel::info, line);
    if (first_error_.empty() && line.find("error: ") != std::string_view::npos) first_error_ = line;
  }

  std::string cause(const ChildProcess::End& end) const {
    if (end.success) return {};
    return fmt::format("its step on the node {} {}{}", node_, end.how,
                       first_error_.empty() ? "" : ", after " + quote(first_error_));
  }

  std::string node_;
  std::string first_error_;  // Of the command's thread.
  RemoteExecutor executor_;
  Command command_;  // Last, since its thread uses the others.
};

// The steps on a node share all of the job's resources there, and faro divides them. So a new step
// need not wait until Slurm has seen the old one end. Each option also overrides what an sbatch
// script has left in the environment.
std::vector<std::string> srun_on(std::size_t nodes, const std::string& job_id) {
  return split_list(
      fmt::format("srun --jobid={0} --nodes={1} --ntasks={1} --ntasks-per-node=1 "
                  "--distribution=block --overlap --mem=0 --cpu-bind=none --mpi=none --export=ALL "
                  "--input=all --output=all --error=all",
                  job_id, nodes),
      ' ');
}

// faro needs a node's address only to find this machine's address on the route there. Slurm tells a
// step that address. The probe runs on two nodes, so that at least one is another machine.
std::vector<std::string> describe_hidden_nodes(const LaunchSpec& spec, const SlurmJob& job) {
  constexpr std::string_view kMark = "faro-driver ";
  std::vector<std::string> nodes =
      ask_slurm(spec, {"scontrol", "show", "hostnames", job.job_nodelist});
  std::vector<std::string> srun = srun_on(std::min<std::size_t>(nodes.size(), 2), job.job_id);
  srun.insert(srun.end(), {"--job-name=faro-probe", "--cpus-per-task=1", "/bin/sh", "-c",
                           fmt::format("echo {}$SLURM_LAUNCH_NODE_IPADDR", kMark)});
  std::string address;
  for (const std::string& line : ask_slurm(spec, std::move(srun))) {
    const std::size_t mark = line.find(kMark);
    if (mark == std::string::npos) continue;
    address = trim(line.substr(mark + kMark.size()));
    if (net::own_address_toward(address) != net::kLoopback) break;
  }
  for (std::string& node : nodes)
    node = fmt::format("NodeName={} NodeAddr={}", node, address.empty() ? node : address);
  return nodes;
}

class SlurmCluster final : public Cluster {
 public:
  explicit SlurmCluster(const LaunchSpec& spec)
      : log_(spec.log), program_(std::filesystem::read_symlink("/proc/self/exe")) {
    Request request = Request::parse(spec.conf);
    std::optional<SlurmJob> job = surrounding_slurm_job();
    if (!job) {
      const auto listed = ask_slurm_if_allowed(
          spec, {"sinfo", "--noheader", "--all", "--Node", "--format=%N %c %m"});
      const Request asked =
          salloc_request(spec.conf, listed ? listed_nodes(*listed) : std::vector<SlurmNode>());
      job = own_.emplace(spec, asked).job();
      request.cores = asked.cores;
      request.executors = asked.executors;
    }
    job_id_ = job->job_id;
    const auto described =
        ask_slurm_if_allowed(spec, {"scontrol", "--oneliner", "show", "node", job->job_nodelist});
    nodes_ = slurm_nodes(*job, described ? *described : describe_hidden_nodes(spec, *job));
    containers_ = slurm_containers(nodes_, request);
  }

  std::vector<Container> take_containers() override {
    if (own_) own_->check();
    return std::exchange(containers_, {});
  }

  std::unique_ptr<ExecutorHandle> start(const Container& container) override {
    const SlurmNode& node = *std::ranges::find(nodes_, container.name, &SlurmNode::name);
    std::vector<std::string> srun = srun_on(1, job_id_);
    srun.insert(srun.end(),
                {"--job-name=faro-executor", "--nodelist=" + node.name,
                 fmt::format("--cpus-per-task={}", node.cpus), program_, kRemoteExecutorFlag});
    return std::make_unique<SlurmStep>(std::move(srun), node.name, log_);
  }

 private:
  Logger log_;
  std::string program_;
  std::optional<Salloc> own_;
  std::string job_id_;
  std::vector<SlurmNode> nodes_;
  std::vector<Container> containers_;
};

}  // namespace

std::unique_ptr<Cluster> open_slurm_cluster(const LaunchSpec& spec) {
  return std::make_unique<SlurmCluster>(spec);
}

}  // namespace faro
