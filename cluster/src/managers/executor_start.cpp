// Arguments may hold secrets, so they come in the bootstrap and appear on no command line. They can
// be put into argv before `main` runs, but argc cannot be changed. So an executor reads its
// bootstrap, and executes itself again with as many blank arguments as the driver has real ones.

#include "faro/cluster/executor_start.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <span>

#include "faro/base/disk.h"
#include "faro/base/text.h"
#include "faro/cluster/descriptors.h"
#include "faro/net/detail/sealing.h"
#include "managers/yarn.h"

namespace faro {
namespace {

// For the second start: its flag, and the descriptors of its input and bootstrap.
constexpr const char* kHandover = "FARO_EXECUTOR_HANDOVER";

struct ProgramStart {
  std::vector<std::string> command_line;
  std::vector<std::string> for_main;  // A copy that the program may write to.
  std::optional<ExecutorStart> executor;
  std::optional<std::string> holder_socket;
};

// It is used before this library's other statics are made, and after they are destroyed.
ProgramStart& program_start() {
  static auto* const start = new ProgramStart;
  return *start;
}

// Returns false if the input ends first.
bool read_input(MutableByteView into) {
  while (!into.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(STDIN_FILENO, into.data(), into.size()));
    if (count <= 0) return false;
    into = into.subspan(static_cast<std::size_t>(count));
  }
  return true;
}

std::optional<Bytes> read_first_message() {
  constexpr std::size_t kLargest = 64 * kMiB;
  Bytes bytes(4);
  const bool sized = read_input(bytes) && load_le<std::uint32_t>(bytes.data()) <= kLargest;
  if (sized) bytes.resize(load_le<std::uint32_t>(bytes.data()));
  return sized && read_input(bytes) ? std::optional(std::move(bytes)) : std::nullopt;
}

Bytes read_bootstrap() {
  if (std::optional<Bytes> message = read_first_message()) return std::move(*message);
  throw Error(ErrorCode::invalid_argument,
              fmt::format("{} is only for a driver to use", kExecutorFlag));
}

Bytes read_sealed_bootstrap() {
  const net::SealKeys keys;
  fmt::print("{}{}\n", kKeyMark, keys.public_hex());
  std::fflush(stdout);
  const std::optional<Bytes> message = read_first_message();
  if (!message) std::_Exit(0);  // The application ended while the cluster started this process.
  return keys.unseal(*message);
}

std::string path_of_descriptor(int descriptor) {
  return fmt::format("/proc/self/fd/{}", descriptor);
}

[[noreturn]] void start_again(char* program, char* flag) {
  hold_standard_descriptors();
  const bool remote = std::string_view(flag) != kExecutorFlag;
  const Bytes bootstrap = remote ? read_sealed_bootstrap() : read_bootstrap();
  const int copy = memfd_create("faro-bootstrap", 0);
  if (copy < 0) throw_errno("keep", "the bootstrap");
  write_file(path_of_descriptor(copy), bootstrap);
  // The program's own code must not read the driver's socket.
  const int input = dup(STDIN_FILENO);
  if (std::freopen("/dev/null", "r", stdin) == nullptr) throw_errno("open", "/dev/null");
  setenv(kHandover, fmt::format("{} {} {}", flag, input, copy).c_str(), 1);

  char blank = '\0';
  std::vector<char*> words{program, flag};
  words.resize(std::max<std::size_t>(decode_bootstrap(bootstrap).command_line.size(), 1), &blank);
  words.push_back(nullptr);
  execv("/proc/self/exe", words.data());
  throw_errno("start", "the program again");
}

void become_deployed_driver(const Bootstrap& bootstrap, int spare_file) {
  program_start().command_line = bootstrap.command_line;
  // Its parent is the holder, whose folder has too long a path for a socket.
  program_start().holder_socket = fmt::format("/proc/{}/cwd/faro.socket", getppid());
  write_file(path_of_descriptor(spare_file), as_bytes(bootstrap.conf.find(kDeployedInput)->value));
  dup2(spare_file, STDIN_FILENO);
  // A relative path must not lead into the container's folder, which YARN removes with the output.
  if (chdir(bootstrap.conf.find(kDeployedFolder)->value.c_str()) != 0 && chdir("/") != 0)
    throw_errno("enter", "/");
}

void take_over(std::span<char*> words, const std::string& handover) {
  unsetenv(kHandover);
  const std::vector<std::string> values = split_list(handover, ' ');
  const int input = std::stoi(values.at(1));
  const int copy = std::stoi(values.at(2));
  ProgramStart& start = program_start();
  Bootstrap bootstrap = decode_bootstrap(as_bytes(read_file(path_of_descriptor(copy))));
  start.for_main = bootstrap.command_line;
  if (values[0] == kDeployedDriverFlag) {
    become_deployed_driver(bootstrap, copy);
    close(input);
  } else {
    start.executor = {std::move(bootstrap), input, values[0] == kRemoteExecutorFlag};
    fcntl(input, F_SETFD, FD_CLOEXEC);
  }
  close(copy);
  prctl(PR_SET_NAME, program_invocation_short_name);  // It would be "exe".
  for (std::size_t i = 0; i < std::min(words.size(), start.for_main.size()); ++i)
    words[i] = start.for_main[i].data();
}

// glibc gives a constructor the arguments of `main`.
[[gnu::constructor]] void before_main(int argc, char** argv) {
  const std::span<char*> words(argv, static_cast<std::size_t>(argc));
  try {
    if (const char* handover = std::getenv(kHandover)) return take_over(words, handover);
    const std::string_view flag = argc == 2 ? argv[1] : "";
    if (flag == kExecutorFlag || flag == kRemoteExecutorFlag || flag == kDeployedDriverFlag)
      start_again(argv[0], argv[1]);
    program_start().command_line.assign(words.begin(), words.end());
  } catch (...) {
    fail_as_executor();
  }
}

}  // namespace

const ExecutorStart* executor_start() {
  const std::optional<ExecutorStart>& executor = program_start().executor;
  return executor ? &*executor : nullptr;
}

const std::vector<std::string>& program_command_line() { return program_start().command_line; }

const std::optional<std::string>& holder_socket() { return program_start().holder_socket; }

void fail_as_executor() {
  std::fprintf(stderr, "%s: executor: %s\n", program_invocation_short_name, current_error().what());
  std::_Exit(1);
}

}  // namespace faro
