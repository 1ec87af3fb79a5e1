#include "faro/core/ops/actions.h"

#include "faro/base/text.h"
#include "messages.h"

namespace faro::detail {
namespace {

void compute_count(const Compute& compute, Sink&) {
  std::uint64_t count = 0;
  SinkOf counter([&](const Batch& batch) { count += batch.count; });
  compute.read(counter);
  compute.result().append_le(count);
}

}  // namespace

void collect_partition(const Compute& compute, const faro_type& type) {
  Encoder encoder(compute.plans().for_records(type));
  Reservation memory(compute.scope().memory);
  Buffer& result = compute.result();
  SinkOf collector([&](const Batch& batch) {
    if (result.empty()) result.append(encoder.plan().serializer().header());
    encoder.encode(batch.data, batch.count, result);
    if (result.size() > kLargestBlob) {
      throw Error(ErrorCode::invalid_argument,
                  "a partition of more than " + format_size(kLargestBlob) +
                      " cannot be collected; use more partitions, or save it to files");
    }
    memory.require(result.size(), "collected records");
  });
  compute.read(collector);
}

std::uint64_t count_records(Context& context, const std::shared_ptr<RddNode>& node) {
  std::uint64_t count = 0;
  for (const Bytes& result :
       context.run_job(context.new_child(node, "count", {function_id<compute_count>()}))) {
    count += load_le<std::uint64_t>(result.data());
  }
  return count;
}

}  // namespace faro::detail
