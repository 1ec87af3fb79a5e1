#pragma once

#include <span>

#include "faro/base/conf.h"

namespace faro::net {

std::span<const Setting> security_settings();
/// Whether one of Spark's keys asks for encrypted connections.
bool demands_encryption(const Conf& conf);

}  // namespace faro::net
