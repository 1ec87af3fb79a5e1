#pragma once

#include <sys/types.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "faro/core/context.h"
#include "support/process.h"
#include "support/temp_dir.h"

namespace faro::test {

using Words = std::vector<std::string>;

inline constexpr const char* kHeldWordCount = "held-word-count";
/// The driver function behind that argument. Its reduce tasks wait until they are released.
void held_word_count(Context& sc);
/// The next argument, which `main` sets before faro::run.
inline std::string held_folder;

/// From scripts/with-cluster.
std::string cluster_variable(const char* name);

/// This program as the driver of a held word count on the cluster.
class HeldJob {
 public:
  /// `settings` are lines of a properties file. The driver runs under `wrapper`.
  explicit HeldJob(const std::string& settings, Words wrapper = {}, bool own_scratch = true);

  pid_t driver() const { return process_->id(); }
  /// Waits until that many executors have had a reduce task, and returns them all.
  std::set<pid_t> await_executors(std::size_t count) const;
  Outcome wait() { return process_->wait(); }
  /// Releases the tasks, and expects the right counts and no scratch file.
  Outcome finish();
  bool scratch_is_empty() const;

 private:
  TempDir folder_;
  std::optional<Process> process_;
};

}  // namespace faro::test
