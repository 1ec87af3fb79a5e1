#include "check/check.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <future>
#include <tuple>

#include "faro/base/disk.h"
#include "faro/base/text.h"

namespace faro::cli::check {
namespace {

// Far above what any step needs, and below what a damaged 32-bit length can ask for.
constexpr std::size_t kMemoryLimit = kGiB;

// It is on top of what the process has mapped already, which under a sanitizer is terabytes.
void limit_memory() {
  const std::size_t pages = std::stoull(split_list(read_file("/proc/self/statm"), ' ').at(5));
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur =
      std::min(limit.rlim_cur, pages * static_cast<std::size_t>(getpagesize()) + kMemoryLimit);
  setrlimit(RLIMIT_DATA, &limit);
}

Result attempt(const Step& step) {
  try {
    limit_memory();
    step.run();
    return {};
  } catch (const Skip& skip) {
    return {Verdict::skipped, skip.what()};
  } catch (...) {
    return {Verdict::failed, current_error().what()};
  }
}

[[noreturn]] void be_child(const Step& step, int report) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  // What the plugin prints stays out of the report.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const Result result = attempt(step);
  std::fflush(stdout);
  const std::string message = static_cast<char>(result.verdict) + result.reason;
  std::ignore = write(report, message.data(), std::min<std::size_t>(message.size(), PIPE_BUF));
  _exit(0);
}

Result run_in_child(const Step& step, std::chrono::seconds deadline) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw_errno("create", "a pipe");
  std::fflush(stdout);
  const pid_t child = fork();
  if (child < 0) throw_errno("start", "a process");
  if (child == 0) be_child(step, ends[1]);
  close(ends[1]);

  pollfd report{.fd = ends[0], .events = POLLIN};
  const auto milliseconds = static_cast<int>(std::chrono::milliseconds(deadline).count());
  const bool in_time = TEMP_FAILURE_RETRY(poll(&report, 1, milliseconds)) > 0;
  std::array<char, PIPE_BUF> message{};
  const ssize_t size = in_time ? read(ends[0], message.data(), message.size()) : 0;
  close(ends[0]);
  // A process that is exiting already keeps the status that it has.
  kill(child, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));

  if (size > 0) return {static_cast<Verdict>(message[0]), {&message[1], message.data() + size}};
  if (!in_time) {
    return {Verdict::hung,
            fmt::format("it hangs, or needs more than --timeout {}", deadline.count())};
  }
  if (WIFSIGNALED(status)) {
    return {Verdict::failed, fmt::format("it crashed ({})", strsignal(WTERMSIG(status)))};
  }
  return {Verdict::failed, fmt::format("it ended the process with status {}", WEXITSTATUS(status))};
}

}  // namespace

Result run(const Check& check, std::chrono::seconds deadline) {
  for (const Step& step : check.steps) {
    Result result = run_in_child(step, deadline);
    if (result.verdict == Verdict::passed) continue;
    if (result.verdict != Verdict::skipped && !step.name.empty()) {
      result.reason = fmt::format("{}: {}", step.name, result.reason);
    }
    return result;
  }
  return {};
}

bool accepts(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    expect(error.code() != ErrorCode::out_of_memory,
           fmt::format("it ran out of memory; a declared length must not drive an allocation ({})",
                       error.what()));
    expect(error.code() == ErrorCode::bad_data || error.code() == ErrorCode::unsupported,
           fmt::format("bad input must give FARO_BAD_DATA, not status {} ({})",
                       static_cast<int>(error.code()), error.what()));
    return false;
  }
}

void in_two_threads(const std::function<void(unsigned)>& work) {
  std::future<void> other = std::async(std::launch::async, work, 1U);
  work(0);
  other.get();
}

void add_trials(std::vector<Check>& checks, const Subject& subject,
                const std::function<void(const Subject&)>& work) {
  Check check{"the settings' trials", {}};
  for (const Setting& setting : subject.component->settings) {
    for (const std::string& value : split_list(setting.trials)) {
      Subject trial = subject;
      trial.conf.set(setting.key, value, "its trials");
      check.steps.push_back({fmt::format("{}={}", setting.key, value), [=] { work(trial); }});
    }
  }
  if (!check.steps.empty()) checks.push_back(std::move(check));
}

}  // namespace faro::cli::check
