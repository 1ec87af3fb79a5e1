#include "faro/core/partitioner.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/parallelism.h"

namespace faro::detail {

std::uint32_t default_partitions(const Context& context, std::span<const RddNode* const> inputs) {
  if (context.conf().number(kDefaultParallelism) > 0) return context.default_parallelism();
  std::uint32_t most = 1;
  for (const RddNode* input : inputs) most = std::max(most, input->partitions);
  return most;
}

std::shared_ptr<Partitioning> kept_partitioning(const Context& context,
                                                std::span<const RddNode* const> inputs) {
  std::shared_ptr<Partitioning> best;
  std::uint32_t most = 0;
  for (const RddNode* input : inputs) {
    most = std::max(most, input->partitions);
    const std::shared_ptr<Partitioning>& theirs = input->partitioning;
    if (theirs && (!best || theirs->partitions > best->partitions)) best = theirs;
  }
  if (!best) return nullptr;
  const bool enough = std::uint64_t{10} * best->partitions > most ||
                      best->partitions >= default_partitions(context, inputs);
  return enough ? best : nullptr;
}

void refuse_partition(std::int64_t partition, std::uint32_t partitions) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("a custom partitioner chose partition {}, and there are only 0 to {}",
                          partition, partitions - 1));
}

}  // namespace faro::detail
