#include "managers/slurm_allocation.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "faro/base/detail/numbers.h"
#include "faro/base/text.h"
#include "faro/cluster/request.h"

namespace faro {
namespace {

std::uint32_t number_in(std::string_view text) { return leading_number<std::uint32_t>(text); }

// A node whose memory is not in slurm.conf has 1 MB.
std::optional<std::uint64_t> counted(std::uint64_t megabytes) {
  return megabytes > 1 ? std::optional(megabytes * kMiB) : std::nullopt;
}

std::string field_of(std::string_view line, std::string_view name) {
  for (const std::string& word : split_list(line, ' ')) {
    if (word.starts_with(name)) return word.substr(name.size());
  }
  return {};
}

// How many executors of one size a node holds.
std::uint64_t room_on(const SlurmNode& node, std::uint32_t cores, const Request& request) {
  const std::uint64_t by_cores = node.cpus / cores;
  return node.memory && request.memory ? std::min(by_cores, *node.memory / *request.memory)
                                       : by_cores;
}

// Spark's default, unless that would leave the node's executors too little beside their buffers.
std::uint64_t default_memory(const SlurmNode& node, std::uint64_t executors) {
  const auto usual = static_cast<std::uint64_t>(Conf().number(kExecutorMemory));
  if (!node.memory) return usual;
  return std::clamp(*node.memory / executors / 4 * 3,
                    static_cast<std::uint64_t>(kExecutorMemory.min), usual);
}

[[noreturn]] void refuse_request(const std::vector<SlurmNode>& nodes, const Request& request,
                                 std::size_t fitting) {
  const SlurmNode& largest = *std::ranges::max_element(nodes, {}, &SlurmNode::cpus);
  throw Error(
      ErrorCode::invalid_argument,
      fmt::format("the Slurm allocation has no room for {}{}: its largest node has {} {}{}; "
                  "allocate more, or lower {}, {} or {}",
                  request.describe(), fitting > 0 ? fmt::format(" beside {} others", fitting) : "",
                  largest.cpus, largest.cpus == 1 ? "CPU" : "CPUs",
                  largest.memory ? " and " + format_size(*largest.memory) : "",
                  kExecutorInstances.key, kExecutorCores.key, kExecutorMemory.key));
}

}  // namespace

std::vector<SlurmNode> slurm_nodes(const SlurmJob& job, const std::vector<std::string>& described) {
  std::vector<SlurmNode> nodes;
  for (const std::string& line : described) {
    if (!line.starts_with("NodeName=")) continue;
    nodes.push_back({field_of(line, "NodeName="), field_of(line, "NodeAddr=")});
  }
  std::vector<std::uint32_t> cpus;
  for (const std::string& run : split_list(job.job_cpus_per_node)) {
    const std::size_t times = run.find("(x");
    const std::size_t count = times == std::string::npos ? 1 : number_in(run.substr(times + 2));
    cpus.insert(cpus.end(), std::min(count, nodes.size() + 1), number_in(run));
  }
  if (nodes.empty() || cpus.size() != nodes.size() || std::ranges::count(cpus, 0U) > 0) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("SLURM_JOB_CPUS_PER_NODE, {}, does not fit SLURM_JOB_NODELIST, {}; run "
                            "under sbatch or salloc, or unset SLURM_JOB_ID",
                            quote(job.job_cpus_per_node), quote(job.job_nodelist)));
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    nodes[i].cpus = cpus[i];
    nodes[i].memory = counted(std::max<std::uint64_t>(
        number_in(job.mem_per_node), std::uint64_t{number_in(job.mem_per_cpu)} * cpus[i]));
  }
  return nodes;
}

std::vector<Container> slurm_containers(const std::vector<SlurmNode>& nodes,
                                        const Request& request) {
  const bool whole_nodes = !request.cores && !request.executors;
  const std::uint32_t each = request.cores.value_or(1);
  std::uint32_t cores_left = request.most_cores.value_or(UINT32_MAX);
  const std::size_t wanted = std::min(request.executors.value_or(UINT32_MAX), cores_left / each);

  std::vector<std::uint64_t> counts(nodes.size());
  std::size_t placed = 0;
  for (std::size_t before = SIZE_MAX; placed != before;) {
    before = placed;
    for (std::size_t i = 0; i < nodes.size() && placed < wanted; ++i) {
      if (counts[i] == room_on(nodes[i], whole_nodes ? nodes[i].cpus : each, request)) continue;
      ++counts[i];
      ++placed;
    }
  }
  if (placed == 0 || (request.executors && placed < wanted)) refuse_request(nodes, request, placed);

  std::vector<Container> containers;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (std::uint64_t n = 0; n < counts[i] && cores_left > 0; ++n) {
      const std::uint32_t cores = whole_nodes ? std::min(nodes[i].cpus, cores_left) : each;
      containers.push_back({nodes[i].name, nodes[i].address, cores,
                            request.memory.value_or(default_memory(nodes[i], counts[i]))});
      cores_left -= cores;
    }
  }
  return containers;
}

std::vector<SlurmNode> listed_nodes(const std::vector<std::string>& listed) {
  std::vector<SlurmNode> nodes;
  // A node is listed once for each of its partitions.
  for (const std::string& line : std::set(listed.begin(), listed.end())) {
    const std::vector<std::string> words = split_list(line, ' ');
    if (words.size() != 3) continue;
    nodes.push_back({words[0], "", number_in(words[1]), counted(number_in(words[2]))});
  }
  return nodes;
}

Request salloc_request(const Conf& conf, const std::vector<SlurmNode>& cluster) {
  Request request = Request::parse(conf);
  request.cores = request.cores.value_or(1);
  // A cluster that does not count memory refuses any request for it.
  const auto counts_memory = [](const SlurmNode& node) { return node.memory.has_value(); };
  if (!cluster.empty() && std::ranges::none_of(cluster, counts_memory)) request.memory.reset();
  if (request.memory) {
    const auto overhead = static_cast<std::uint64_t>(conf.number(kMemoryOverhead));
    *request.memory +=
        overhead > 0 ? overhead : std::max<std::uint64_t>(*request.memory / 10, 384 * kMiB);
  }
  std::uint64_t room = 0;
  for (const SlurmNode& node : cluster) room += room_on(node, *request.cores, request);
  const std::uint32_t most = request.most_cores.value_or(UINT32_MAX) / *request.cores;
  std::uint32_t usual = request.most_cores ? most : 2;  // Spark on YARN takes 2 too.
  if (!cluster.empty())
    usual = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(room, 1, usual));
  request.executors = std::min(request.executors.value_or(usual), most);
  return request;
}

std::vector<std::string> salloc_arguments(const Request& request, const Conf& conf) {
  std::vector<std::string> arguments{fmt::format("--ntasks={}", request.executors.value()),
                                     fmt::format("--cpus-per-task={}", request.cores.value())};
  if (request.memory) {
    const std::uint64_t step = std::uint64_t{*request.cores} * kMiB;
    arguments.push_back(fmt::format("--mem-per-cpu={}M", (*request.memory + step - 1) / step));
  }
  std::string options = conf.text(kSlurmOptions);
  std::ranges::replace_if(options, [](unsigned char c) { return c < ' '; }, ' ');
  for (std::string& option : split_list(options, ' ')) {
    // salloc would take such a word for the command to run.
    if (!option.starts_with('-') || option.find_first_not_of('-') == std::string::npos)
      conf.reject(kSlurmOptions, "options that each are one word, such as --partition=short");
    arguments.push_back(std::move(option));
  }
  return arguments;
}

}  // namespace faro
