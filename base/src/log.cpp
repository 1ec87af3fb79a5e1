#include "faro/base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

#include "faro/base/text.h"

namespace faro {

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
    logger->log(static_cast<spdlog::level::level_enum>(spdlog::level::debug + above_debug),
                message);
  };
}

}  // namespace faro
