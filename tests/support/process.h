#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "support/temp_dir.h"

namespace faro::test {

struct Outcome {
  int status = 0;  ///< The exit status, or 128 and the number of the signal.
  std::string out;
  std::string err;
};

/// A child process, which is killed if the test leaves without waiting for it.
class Process {
 public:
  /// The first word is looked up in PATH. To set variables, start with `env`.
  explicit Process(const std::vector<std::string>& command, std::string_view input = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  Outcome wait();

 private:
  TempDir streams_;
  pid_t id_ = 0;
};

Outcome run(const std::vector<std::string>& command, std::string_view input = {});
/// Runs the build tree's faro command.
Outcome run_faro(std::vector<std::string> arguments, std::string_view input = {});

}  // namespace faro::test
