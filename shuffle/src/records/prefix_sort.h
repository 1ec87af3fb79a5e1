#pragma once

#include <span>

#include "faro/shuffle/detail/sorter.h"

namespace faro {

/// Sorts entries whose prefixes are those of depth 0, and keeps equal ones in their order. `spare`
/// has room for as many. `more` is what `order.prefixes` returned for any of them.
void prefix_sort(std::span<SortEntry> entries, SortEntry* spare, const Order& order, bool more);

}  // namespace faro
