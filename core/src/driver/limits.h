#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "faro/base/conf.h"
#include "faro/cluster/master.h"

namespace faro {

inline constexpr Setting kMaxFailures{
    .key = "spark.task.maxFailures",
    .kind = SettingKind::integer,
    .fallback = "4",
    .doc = "How often one task may fail before its job does. While unset, local mode tries once.",
    .min = 1,
    .max = INT32_MAX};
inline constexpr Setting kMaxStageAttempts{
    .key = "spark.stage.maxConsecutiveAttempts",
    .kind = SettingKind::integer,
    .fallback = "4",
    .doc = "How often the output of one map task may prove unreadable before its job fails.",
    .min = 1,
    .max = INT32_MAX};
inline constexpr Setting kExclusionTimeout{
    .key = "spark.excludeOnFailure.timeout",
    .kind = SettingKind::duration,
    .fallback = "1h",
    .doc = "The longest time for which a bad executor gets no new tasks.",
    .max = INT32_MAX};
inline constexpr Setting kTaskCpus{.key = "spark.task.cpus",
                                   .kind = SettingKind::integer,
                                   .fallback = "1",
                                   .doc = "How many of an executor's cores each task takes.",
                                   .min = 1,
                                   .max = INT32_MAX};
inline constexpr Setting kLocalityWait{
    .key = "spark.locality.wait",
    .kind = SettingKind::duration,
    .fallback = "3s",
    .doc = "How long a task waits for the executor that has its cached blocks.",
    .max = INT32_MAX};
inline constexpr Setting kSpeculation{
    .key = "spark.speculation",
    .kind = SettingKind::flag,
    .fallback = "false",
    .doc = "Whether a slow task without side effects gets a second attempt on another executor."};
inline constexpr Setting kSpeculationInterval{.key = "spark.speculation.interval",
                                              .kind = SettingKind::duration,
                                              .fallback = "100ms",
                                              .doc = "How often slow tasks are looked for.",
                                              .min = 1,
                                              .max = INT32_MAX};
inline constexpr Setting kSpeculationMultiplier{
    .key = "spark.speculation.multiplier",
    .fallback = "3",
    .doc = "How many times as long as the median a task must run to be slow."};
inline constexpr Setting kSpeculationQuantile{
    .key = "spark.speculation.quantile",
    .kind = SettingKind::fraction,
    .fallback = "0.9",
    .doc = "The part of a stage's tasks that must have ended before any is slow."};
inline constexpr Setting kSpeculationMinimum{.key = "spark.speculation.minTaskRuntime",
                                             .kind = SettingKind::duration,
                                             .fallback = "100ms",
                                             .doc = "How long a task must run at least to be slow.",
                                             .max = INT32_MAX};

/// The schedulers' settings.
struct Limits {
  struct Speculation {
    std::chrono::milliseconds interval;
    double multiplier;
    double quantile;
    std::chrono::milliseconds minimum;
  };

  std::uint32_t task_failures = 1;
  std::uint32_t output_losses = 4;
  std::uint32_t grouping_cores = 0;  ///< For group_partitions. The driver sets it.
  std::uint32_t task_cpus = 1;
  std::chrono::milliseconds locality_wait{0};
  std::optional<Speculation> speculation;
  std::chrono::milliseconds longest_exclusion = std::chrono::hours(1);

  static Limits parse(const Conf& conf, const Master& master);
};

/// Throws unless a task fits into an executor of so many cores.
void check_task_cpus(const Conf& conf, std::uint32_t cores);

}  // namespace faro
