#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "faro/cluster/request.h"
#include "managers/cluster.h"

namespace faro {

/// What a Slurm job has of one node.
struct SlurmNode {
  std::string name;
  std::string address;
  std::uint32_t cpus = 0;
  std::optional<std::uint64_t> memory;  ///< Absent if Slurm does not count it.
};

/// A job as Slurm's variables describe it, each named here without SLURM_.
struct SlurmJob {
  std::string job_id;
  std::string job_nodelist;
  std::string job_cpus_per_node;  ///< Such as "8(x2),4".
  std::string mem_per_node;
  std::string mem_per_cpu;
};

/// `described` is the output of `scontrol --oneliner show node` for the job's list.
std::vector<SlurmNode> slurm_nodes(const SlurmJob& job, const std::vector<std::string>& described);

/// Spreads executors over the nodes. Throws if they cannot hold what is asked for.
std::vector<Container> slurm_containers(const std::vector<SlurmNode>& nodes,
                                        const Request& request);

/// Whole nodes, from lines that each hold a name, CPUs and megabytes.
std::vector<SlurmNode> listed_nodes(const std::vector<std::string>& listed);
/// What an allocation of faro's own must have: its cores and executors are given, and its memory
/// includes the overhead. `cluster` is empty if Slurm hides its nodes.
Request salloc_request(const Conf& conf, const std::vector<SlurmNode>& cluster);
/// The arguments that ask for that.
std::vector<std::string> salloc_arguments(const Request& request, const Conf& conf);

}  // namespace faro
