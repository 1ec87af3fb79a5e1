#include <algorithm>

#include "driver/driver.h"
#include "driver/ordering.h"
#include "faro/core/ops/partitions.h"

namespace faro {

void detail::check_same_order(Context& context, const RddNode& left, const RddNode& right) {
  const std::lock_guard lock(detail::driver_of(context).lineage_mutex());
  const std::vector<OrderSource> lefts = order_sources(left);
  const std::vector<OrderSource> rights = order_sources(right);
  for (const OrderSource& source : lefts) {
    const auto same = std::ranges::equal_range(rights, source.node, {}, &OrderSource::node);
    if (same.empty() || std::ranges::binary_search(same, source)) continue;
    throw Error(ErrorCode::invalid_argument,
                "the sides of this zip come from one join, group or combination, but a checkpoint "
                "has kept one side in another order; checkpoint the RDD that both come from, or "
                "the zip's result");
  }
}

void detail::keep_order(Context& context, const Node& node) {
  detail::driver_of(context).keep_order(node);
}

}  // namespace faro
