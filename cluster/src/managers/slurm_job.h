#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "managers/slurm_allocation.h"
#include "process/command.h"

namespace faro {

/// Runs one of Slurm's commands to its end, and returns its lines. Throws if it fails.
std::vector<std::string> ask_slurm(const LaunchSpec& spec, std::vector<std::string> words);
/// The same, but nothing if Slurm refuses, as it does with PrivateData.
std::optional<std::vector<std::string>> ask_slurm_if_allowed(const LaunchSpec& spec,
                                                             std::vector<std::string> words);

/// The allocation that this process runs in, if any.
std::optional<SlurmJob> surrounding_slurm_job();

/// An allocation of faro's own. It is given back on destruction, and when this process dies. It is
/// shared between threads.
class Salloc {
 public:
  /// Waits until Slurm grants it.
  Salloc(const LaunchSpec& spec, const Request& request);
  ~Salloc() { give_back(); }

  SlurmJob job();
  /// Throws if Slurm has refused it or taken it back.
  void check();

 private:
  void hear(std::string_view line);
  void hear_remark(std::string_view line);
  void await_job(const LaunchSpec& spec, const std::string& asked);
  void give_back();

  Logger log_;
  std::mutex mutex_;
  std::optional<SlurmJob> job_;
  std::string pending_id_;
  std::vector<std::string> remarks_;
  std::optional<std::string> end_;
  std::optional<Command> command_;  // Last, since its thread uses the others.
};

}  // namespace faro
