#include "faro/base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <csignal>
#include <memory>

#include "faro/base/text.h"

namespace faro {
namespace {

/// While it lives, a write to a pipe without a reader only fails on this thread.
class NoPipeSignal {
 public:
  NoPipeSignal() {
    sigemptyset(&pipe_);
    sigaddset(&pipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_, &before_);
  }
  NoPipeSignal(const NoPipeSignal&) = delete;
  NoPipeSignal& operator=(const NoPipeSignal&) = delete;
  ~NoPipeSignal() {
    if (sigismember(&before_, SIGPIPE) == 1) return;
    const timespec no_wait{};
    sigtimedwait(&pipe_, nullptr, &no_wait);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t pipe_{};
  sigset_t before_{};
};

}  // namespace

Logger stderr_logger(const Conf& conf, std::string_view name) {
  std::string level = to_lower(conf.text(kLogLevel));
  if (level == "all") level = "trace";
  if (level == "fatal") level = "critical";
  auto logger = std::make_shared<spdlog::logger>(std::string(name),
                                                 std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_level(spdlog::level::from_str(level));
  logger->set_pattern("%H:%M:%S.%e %n %l: %v");
  return [logger](LogLevel importance, std::string_view message) {
    const int above_debug = static_cast<int>(importance);
    const auto rank = static_cast<spdlog::level::level_enum>(spdlog::level::debug + above_debug);
    if (!logger->should_log(rank)) return;
    const NoPipeSignal guard;
    logger->log(rank, message);
  };
}

}  // namespace faro
