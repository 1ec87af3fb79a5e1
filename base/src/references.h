#pragma once

#include <string>

#include "faro/base/conf.h"

namespace faro {

/// The entry's value, with each of Spark's `${KEY}`, `${env:NAME}` and `${system:NAME}` replaced.
/// Throws for one that stands for nothing. No message shows a part of a secret.
std::string resolve_references(const Conf& conf, const Conf::Entry& entry, bool secret);

}  // namespace faro
