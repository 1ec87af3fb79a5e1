#include "faro/core/ops/by_key.h"

namespace faro::detail {

void combine_partition(const Compute& compute, const Combiner::Spec& spec, Order hash_order,
                       Sink& out) {
  Combiner combiner(spec, compute.scope());
  compute.read(combiner);
  if (!detail::is_ordered(compute)) return combiner.drain(out);
  Sorter sorter(spec.kernels, hash_order, spec.format, compute.scope());
  combiner.drain(sorter);
  sorter.drain(out);
}

}  // namespace faro::detail
