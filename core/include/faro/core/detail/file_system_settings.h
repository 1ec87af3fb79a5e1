#pragma once

#include <vector>

#include "faro/base/conf.h"

#pragma GCC visibility push(default)

namespace faro {

/// The settings of all file systems: those that they declare, and the keys of `conf` that they take
/// by a prefix. It loads their plugins. `conf` outlives the result.
std::vector<Setting> file_system_settings(const Conf& conf);

}  // namespace faro

#pragma GCC visibility pop
