#include "faro/core/partitioner.h"

#include <fmt/core.h>

#include <algorithm>

#include "parallelism.h"

namespace faro::detail {

std::shared_ptr<Placement> new_placement(std::size_t partitions, Code router) {
  if (partitions == 0 || partitions > kMaxShufflePartitions) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("a shuffle has 1 to {} partitions, not {}", kMaxShufflePartitions,
                            static_cast<std::int64_t>(partitions)));
  }
  auto placement = std::make_shared<Placement>();
  placement->partitions = static_cast<std::uint32_t>(partitions);
  placement->router = std::move(router);
  return placement;
}

std::uint32_t default_partitions(const Context& context, std::span<const RddNode* const> inputs) {
  if (context.conf().number(kDefaultParallelism) > 0) return context.default_parallelism();
  std::uint32_t most = 1;
  for (const RddNode* input : inputs) most = std::max(most, input->partitions);
  return most;
}

}  // namespace faro::detail
