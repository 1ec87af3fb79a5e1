#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "faro/core/rdd.h"
#include "faro/core/shared.h"
#include "support/eventually.h"
#include "support/temp_dir.h"

/// Pipelines that note where they ran, and go wrong on cue. The operators are instantiated once,
/// in harness.cpp.
namespace faro::test {

using Pair = std::pair<std::int64_t, std::int64_t>;
using Pairs = Rdd<Pair>;

inline constexpr const char* kThreads = "local[2]";
inline constexpr const char* kProcesses = "local-cluster[2,1,256]";

/// (0, 1), (1, 1), ... in even parts.
Pairs ones(Context& sc, std::int64_t count, std::uint32_t partitions);
/// Sums the values by key % `divisor`, through a shuffle into 4 partitions.
Pairs sum_by_remainder(const Pairs& pairs, std::int64_t divisor);
/// Gives each pair a key below 1000 that no rerun would give it.
Pairs with_random_keys(const Pairs& pairs);
/// Adds each value to `total`.
Pairs counted(const Pairs& pairs, Accumulator<std::int64_t> total);
/// Persists and checkpoints them.
Pairs kept_on_disk(const Pairs& pairs);
std::vector<Pair> sorted(const Pairs& pairs);
std::int64_t sum_of_values(const Pairs& pairs);
void save(const Pairs& pairs, const std::string& folder);

/// What a probe does the first `times` that it computes `partition`.
struct Trap {
  enum class Action : std::uint8_t {
    none,
    kill,      ///< SIGKILL to its own executor.
    kill_all,  ///< The same, after killing each executor that any probe has seen.
    freeze,    ///< SIGSTOP.
    fail,
    wait,  ///< Until it is cancelled or released.
    hang,  ///< Until it is released.
  };
  enum class Moment : std::uint8_t { start, first_batch, end };

  Action action = Action::none;
  std::uint32_t partition = 0;
  Moment moment = Moment::start;
  std::uint32_t times = 1;
};

struct Visit {
  std::uint32_t partition;
  pid_t process;
};

/// Probes keep their notes in a folder, which every process sees.
class Probes {
 public:
  explicit Probes(std::string folder) : folder_(std::move(folder)) {}

  /// The same pairs. Each start of a partition is noted under `name`.
  Pairs add(const Pairs& pairs, const std::string& name, Trap trap = {}) const;
  std::vector<Visit> visits(const std::string& name) const;
  bool sprung(const std::string& name) const;
  void release(const std::string& name) const;

 private:
  std::string folder_;
};

bool is_running(pid_t process);
/// Kills a child of this process, and waits for its end.
void kill_executor(pid_t process);
/// The files, at any depth, whose names start with `prefix`.
std::vector<std::filesystem::path> files_named(const std::string& folder, std::string_view prefix);
std::size_t count_files(const std::string& folder, std::string_view prefix);

/// Checks at its end that spark.local.dir is empty.
class Application {
 public:
  explicit Application(const std::string& master, Conf conf = {});
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  ~Application();

  /// Runs jobs until that many executors have taken tasks.
  void await_executors(std::size_t count);

  TempDir scratch;
  TempDir notes;
  Probes probes{notes.path()};
  Context sc;

 private:
  int rounds_ = 0;
};

inline std::string master_name(const testing::TestParamInfo<std::string>& test) {
  return test.param == kThreads ? "Threads" : "Processes";
}

}  // namespace faro::test
