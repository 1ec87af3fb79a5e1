#include "driver/limits.h"

#include <string>

#include "faro/base/detail/numbers.h"
#include "storage/block_store.h"

namespace faro {
namespace {

std::chrono::milliseconds duration(const Conf& conf, const Setting& setting) {
  return std::chrono::milliseconds(conf.number(setting));
}

double multiplier(const Conf& conf) {
  const double value = decimal_or_nan(conf.text(kSpeculationMultiplier));
  if (!(value > 0)) conf.reject(kSpeculationMultiplier, "a number above 0, such as 1.5");
  return value;
}

}  // namespace

void check_task_cpus(const Conf& conf, std::uint32_t cores) {
  if (conf.number(kTaskCpus) > cores)
    conf.reject(kTaskCpus, "at most the " + std::to_string(cores) + " cores of an executor");
}

Limits Limits::parse(const Conf& conf, const Master& master) {
  for (const Setting& setting : {kMemoryFraction, kRddCompress}) conf.check(setting);
  storage_fraction(conf);
  if (!master.remote()) check_task_cpus(conf, master.cores);
  const bool retries = master.in_processes() || conf.find(kMaxFailures.key) != nullptr;
  const auto failures = static_cast<std::uint32_t>(retries ? conf.number(kMaxFailures) : 1);
  const Speculation speculation{duration(conf, kSpeculationInterval), multiplier(conf),
                                conf.fraction(kSpeculationQuantile),
                                duration(conf, kSpeculationMinimum)};
  return {.task_failures = master.task_failures.value_or(failures),
          .output_losses = static_cast<std::uint32_t>(conf.number(kMaxStageAttempts)),
          .task_cpus = static_cast<std::uint32_t>(conf.number(kTaskCpus)),
          .locality_wait = duration(conf, kLocalityWait),
          .speculation = conf.flag(kSpeculation) ? std::optional(speculation) : std::nullopt,
          .longest_exclusion = duration(conf, kExclusionTimeout)};
}

}  // namespace faro
