#include "faro/core/ops/sources.h"

namespace faro::detail {

std::shared_ptr<RddNode> sliced(Context& context, const faro_type& type, const void* records,
                                std::size_t count, std::size_t slices, FunctionId read) {
  if (slices == 0) slices = context.default_parallelism();
  const Plan& plan = context.plans().for_records(type);
  std::shared_ptr<RddNode> node = context.new_node("parallelize", slices, {read});
  std::vector<Bytes> streams;
  streams.reserve(slices);
  for (std::size_t slice = 0; slice < slices; ++slice) {
    const std::size_t first = slice * count / slices;
    const std::size_t end = (slice + 1) * count / slices;
    streams.push_back(
        encode_records(plan, static_cast<const char*>(records) + first * type.size, end - first));
    node->input_bytes += streams.back().size();
  }
  node->compute.partition_arguments = by_partition(std::move(streams));
  return node;
}

void read_slice(const Compute& compute, const faro_type& type, Sink& out) {
  SinkOf checked([&](const Batch& batch) {
    compute.scope().cancel.check();
    out.push(batch);
  });
  decode_records(compute.plans().for_records(type), compute.partition_argument(), checked);
}

}  // namespace faro::detail
