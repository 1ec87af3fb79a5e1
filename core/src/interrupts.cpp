#include "interrupts.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <utility>

#include "faro/base/error.h"

namespace faro {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};
constexpr int kGraceMilliseconds = 3000;
constexpr char kDone = 0;

std::atomic<int> signal_pipe = -1;
std::atomic<bool> signal_came = false;

void send(char what) {
  const int saved = errno;
  [[maybe_unused]] const ssize_t ignored = write(signal_pipe, &what, 1);
  errno = saved;
}

// Returns -1 if nothing came in time.
int receive(int pipe, int timeout) {
  pollfd readable{pipe, POLLIN, 0};
  char what = 0;
  return TEMP_FAILURE_RETRY(poll(&readable, 1, timeout)) == 1 && read(pipe, &what, 1) == 1 ? what
                                                                                           : -1;
}

}  // namespace

Interrupts::Interrupts(std::function<void()> ask, std::function<void()> force) {
  if (pipe2(pipe_.data(), O_CLOEXEC | O_NONBLOCK) != 0) throw_errno("create", "a pipe");
  signal_pipe = pipe_[1];
  watcher_ =
      std::thread([this, ask = std::move(ask), force = std::move(force)] { watch(ask, force); });
  struct sigaction action{};
  action.sa_handler = [](int signal) { send(static_cast<char>(signal)); };
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    // A signal that the program handles or ignores, as under nohup, stays its own affair.
    sigaction(kSignals[i], nullptr, &previous_[i]);
    if (previous_[i].sa_handler == SIG_DFL) sigaction(kSignals[i], &action, nullptr);
  }
  // Executors inherit this.
  sigaction(SIGXFSZ, nullptr, &previous_file_size_);
  if (previous_file_size_.sa_handler == SIG_DFL) std::signal(SIGXFSZ, SIG_IGN);
}

Interrupts::~Interrupts() {
  if (previous_file_size_.sa_handler == SIG_DFL) sigaction(SIGXFSZ, &previous_file_size_, nullptr);
  // In this order, so that no signal comes when nobody reads the pipe any more.
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    if (previous_[i].sa_handler == SIG_DFL) sigaction(kSignals[i], &previous_[i], nullptr);
  }
  send(kDone);
  watcher_.join();
  signal_pipe = -1;
  for (const int end : pipe_) close(end);
}

bool Interrupts::signalled() { return signal_came; }

void Interrupts::watch(const std::function<void()>& ask, const std::function<void()>& force) const {
  const int signal = receive(pipe_[0], -1);
  if (signal <= 0) return;
  signal_came = true;
  ask();
  if (receive(pipe_[0], kGraceMilliseconds) != kDone) force();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace faro
