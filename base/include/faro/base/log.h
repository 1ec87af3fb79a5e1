#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "faro/base/conf.h"

#pragma GCC visibility push(default)

namespace faro {

enum class LogLevel : std::uint8_t { debug, info, warn, error };

/// Receives messages from any thread. Library code prints only through one that it was given.
using Logger = std::function<void(LogLevel, std::string_view)>;

inline constexpr Setting kLogLevel{.key = "spark.log.level",
                                   .kind = SettingKind::choice,
                                   .fallback = "WARN",
                                   .doc = "The least important messages that go to stderr.",
                                   .choices = "ALL,TRACE,DEBUG,INFO,WARN,ERROR,FATAL,OFF"};

/// Writes to stderr what `spark.log.level` lets through, marked with `name`.
Logger stderr_logger(const Conf& conf, std::string_view name);

}  // namespace faro

#pragma GCC visibility pop
