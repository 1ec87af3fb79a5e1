#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "faro/base/disk.h"
#include "faro/base/error.h"
#include "support/paths.h"

namespace faro::test {

Process::Process(const std::vector<std::string>& command, std::string_view input) {
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 0, streams_.write("in", input).c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, 1, streams_.write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, 2, streams_.write("err", "").c_str(), O_WRONLY, 0);
  errno = posix_spawnp(&id_, argv[0], &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (errno != 0) throw_errno("start", command[0]);
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

Outcome Process::wait() {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(streams_ / "out"), read_file(streams_ / "err")};
}

Outcome run(const std::vector<std::string>& command, std::string_view input) {
  return Process(command, input).wait();
}

Outcome run_faro(std::vector<std::string> arguments, std::string_view input) {
  arguments.insert(arguments.begin(), build_path("bin/faro"));
  return run(arguments, input);
}

}  // namespace faro::test
