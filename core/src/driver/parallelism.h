#pragma once

#include "faro/base/conf.h"
#include "faro/shuffle/ids.h"

namespace faro {

inline constexpr Setting kDefaultParallelism{
    .key = "spark.default.parallelism",
    .kind = SettingKind::integer,
    .fallback = "0",
    .doc =
        "Partitions of parallelize and of shuffles. With 0, the cores and the input's partitions.",
    .max = kMaxShufflePartitions};

}  // namespace faro
