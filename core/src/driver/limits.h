#pragma once

#include <cstdint>

#include "faro/base/conf.h"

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

}  // namespace faro
