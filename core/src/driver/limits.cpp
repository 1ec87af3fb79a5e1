#include "driver/limits.h"

#include <charconv>
#include <cmath>
#include <string>

namespace faro {
namespace {

std::chrono::milliseconds duration(const Conf& conf, const Setting& setting) {
  return std::chrono::milliseconds(conf.number(setting));
}

double multiplier(const Conf& conf) {
  const std::string text = conf.text(kSpeculationMultiplier);
  const char* end = text.data() + text.size();
  double value = 0;
  if (std::from_chars(text.data(), end, value).ptr != end || !std::isfinite(value) || value <= 0)
    conf.reject(kSpeculationMultiplier, "a number above 0, such as 1.5");
  return value;
}

}  // namespace

Limits Limits::parse(const Conf& conf, const Master& master) {
  const auto cpus = static_cast<std::uint32_t>(conf.number(kTaskCpus));
  if (!master.remote() && cpus > master.cores)
    conf.reject(kTaskCpus, "at most the " + std::to_string(master.cores) + " cores of an executor");
  const bool retries = master.in_processes() || conf.find(kMaxFailures.key) != nullptr;
  const auto failures = static_cast<std::uint32_t>(retries ? conf.number(kMaxFailures) : 1);
  const Speculation speculation{duration(conf, kSpeculationInterval), multiplier(conf),
                                conf.fraction(kSpeculationQuantile),
                                duration(conf, kSpeculationMinimum)};
  return {.task_failures = master.task_failures.value_or(failures),
          .output_losses = static_cast<std::uint32_t>(conf.number(kMaxStageAttempts)),
          .task_cpus = cpus,
          .locality_wait = duration(conf, kLocalityWait),
          .speculation = conf.flag(kSpeculation) ? std::optional(speculation) : std::nullopt};
}

}  // namespace faro
