#pragma once

#include "faro/base/conf.h"

#pragma GCC visibility push(default)

namespace faro::detail {

/// Whether a setting is given that turns the automatic codec off.
bool sets_a_codec(const Conf& conf);

}  // namespace faro::detail

#pragma GCC visibility pop
