#pragma once

#include "faro/core/ops/joins.h"

namespace faro::detail {

/// As join_partition, in an order that depends on the parents' orders alone: key by key, and then
/// each left pair with each right one.
void merge_join(const Compute& compute, JoinKind kind,
                const std::array<const PairKernels*, 2>& parents, Pairing& out);

}  // namespace faro::detail
