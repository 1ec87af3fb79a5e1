#pragma once

#include <vector>

#include "faro/core/rdd_node.h"

namespace faro {

/// The nearest nodes, itself included, that decide the order of a node's records. They are sorted.
/// Outside the event loop, the caller holds the driver's lineage mutex.
std::vector<OrderSource> order_sources(const RddNode& last);

}  // namespace faro
