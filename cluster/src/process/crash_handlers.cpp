#include "process/crash_handlers.h"

#include <fmt/format.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <ctime>
#include <string_view>
#include <utility>

#include "faro/base/bytes.h"
#include "faro/cluster/crashes.h"
#include "process/stack_trace.h"

// It is null unless the program runs under ThreadSanitizer, whose handlers sigaction does not show.
extern "C" [[gnu::weak]] void __tsan_init();  // NOLINT(readability-identifier-naming)

namespace faro {
namespace {

constexpr std::array kCrashSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

std::atomic<pid_t> handling_process = 0;
std::atomic<void (*)()> wake_reporter = nullptr;
std::atomic<bool> crash_claimed = false;
std::atomic<bool> crash_described = false;
std::atomic<bool> crash_released = false;
StackTrace crash_stack;  // The crashed thread's, until it is described.

thread_local const Activity::Describe* own_activity = nullptr;
thread_local sigjmp_buf* after_fault = nullptr;
thread_local bool is_reporter = false;

class SignalStack {
 public:
  // A sanitizer or the program may have given the thread one already.
  SignalStack() {
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    bottom_ = mmap(nullptr, kSize, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    stack = {.ss_sp = bottom_, .ss_size = kSize};
    if (bottom_ != MAP_FAILED) sigaltstack(&stack, nullptr);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() {
    if (bottom_ == MAP_FAILED) return;
    stack_t stack{};
    sigaltstack(nullptr, &stack);
    stack.ss_flags = SS_DISABLE;
    if (stack.ss_sp != bottom_ || sigaltstack(&stack, nullptr) == 0) munmap(bottom_, kSize);
  }

 private:
  static constexpr std::size_t kSize = 256 * kKiB;

  void* bottom_ = MAP_FAILED;
};

// What caused the crash may have damaged all that `work` reads.
template <class Work>
[[gnu::noinline]] void surviving_faults(Work work) {
  sigjmp_buf after;
  if (sigsetjmp(after, 1) == 0) {
    after_fault = &after;
    work();
  }
  after_fault = nullptr;
}

// A buffered stream has a lock, which the crashed thread may hold.
void write_to_stderr(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(STDERR_FILENO, text.data(), text.size()));
    if (written <= 0) return;
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

bool is_near_stack_pointer(std::uintptr_t address, [[maybe_unused]] const ucontext_t& context) {
#if defined(__x86_64__)
  const auto pointer = static_cast<std::uintptr_t>(context.uc_mcontext.gregs[REG_RSP]);
#elif defined(__aarch64__)
  const std::uintptr_t pointer = context.uc_mcontext.sp;
#else
  const std::uintptr_t pointer = ~address;
#endif
  return std::max(address, pointer) - std::min(address, pointer) < 64 * kKiB;
}

void print_headline(const siginfo_t& info, const ucontext_t& context) {
  std::array<char, 1024> line{};
  std::span<char> room = std::span(line).first(line.size() - 1);
  const auto add = [&](std::string_view words) {
    room = room.subspan(words.copy(room.data(), room.size()));
  };
  add(program_invocation_short_name);
  add(": crashed with SIG");
  add(sigabbrev_np(info.si_signo));
  const auto address = std::bit_cast<std::uintptr_t>(info.si_addr);
  if (info.si_signo == SIGSEGV && info.si_code > 0 && is_near_stack_pointer(address, context)) {
    add(" (stack overflow)");
  } else if (info.si_signo == SIGSEGV && info.si_code == SEGV_MAPERR) {
    std::array<char, 40> words{};
    add({words.data(), fmt::format_to(words.data(), " (bad address {:#x})", address)});
  } else if (info.si_signo == SIGFPE && info.si_code == FPE_INTDIV) {
    add(" (integer division by zero, or its overflow)");
  }
  if (own_activity != nullptr) {
    add(" in ");
    surviving_faults([&] { room = room.subspan(std::min(room.size(), (*own_activity)(room))); });
  }
  *room.data() = '\n';
  write_to_stderr({line.data(), room.data() + 1});
}

// A call through a bad pointer has led to where no code is. The stack is then its caller's.
void capture_stack([[maybe_unused]] const siginfo_t& info, ucontext_t& context) {
  const mcontext_t registers = context.uc_mcontext;
  surviving_faults([&] {
#ifdef __x86_64__
    greg_t* const now = context.uc_mcontext.gregs;
    if (info.si_signo == SIGSEGV && std::bit_cast<greg_t>(info.si_addr) == now[REG_RIP]) {
      now[REG_RIP] = *std::bit_cast<const greg_t*>(now[REG_RSP]) - 1;
      now[REG_RSP] += sizeof(greg_t);
    }
#endif
    crash_stack.capture_from_signal();
  });
  context.uc_mcontext = registers;
}

void await_release() {
  constexpr timespec kStep{.tv_nsec = 2'000'000};
  constexpr int kSteps = 15'000;
  for (int step = 0; step < kSteps && !crash_released; ++step) nanosleep(&kStep, nullptr);
}

// The signal comes again once the handler has returned, so a core dump shows the fault as it was.
void raise_on_return(siginfo_t& info) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, info.si_signo);
  pthread_sigmask(SIG_BLOCK, &only, nullptr);
  std::signal(info.si_signo, SIG_DFL);
  if (syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), info.si_signo, &info) != 0)
    std::raise(info.si_signo);
}

void on_crash(int /*signal*/, siginfo_t* info, void* context) {
  if (after_fault != nullptr) siglongjmp(*after_fault, 1);
  // A forked child has no reporter, and the files are its parent's.
  if (handling_process != getpid()) return raise_on_return(*info);
  if (crash_claimed.exchange(true)) {
    if (is_reporter) crash_released = true;
    while (true) pause();
  }
  print_headline(*info, *static_cast<ucontext_t*>(context));
  capture_stack(*info, *static_cast<ucontext_t*>(context));
  if (!is_reporter) {
    crash_described = true;
    wake_reporter.load()();
    await_release();
  }
  raise_on_return(*info);
}

}  // namespace

Activity::Activity(Describe describe)
    : describe_(std::move(describe)), outer_(std::exchange(own_activity, &describe_)) {
  crash_handlers::prepare_thread();
}

Activity::~Activity() { own_activity = outer_; }

void crash_handlers::install(void (*wake)()) {
  if (__tsan_init != nullptr) return;
  wake_reporter = wake;
  handling_process = getpid();
  for (const int signal : kCrashSignals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action = {};
    action.sa_sigaction = on_crash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigaction(signal, &action, nullptr);
  }
}

void crash_handlers::remove() {
  handling_process = 0;
  for (const int signal : kCrashSignals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_sigaction == on_crash) std::signal(signal, SIG_DFL);
  }
}

void crash_handlers::prepare_thread() { thread_local const SignalStack stack; }

void crash_handlers::become_reporter() { is_reporter = true; }

bool crash_handlers::has_crashed() { return crash_described; }

void crash_handlers::report() {
  surviving_faults([] { write_to_stderr(crash_stack.text()); });
}

void crash_handlers::release() { crash_released = true; }

}  // namespace faro
