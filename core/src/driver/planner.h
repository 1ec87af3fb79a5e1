#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "driver/cache_directory.h"
#include "faro/core/rdd_node.h"
#include "messages.h"

/// Walks over the graph. None recurses, and each visits a node once, however many paths lead to it.
namespace faro {

/// What the stage that ends in a node reads.
struct StageInputs {
  std::vector<std::shared_ptr<Shuffle>> shuffles;
  std::uint64_t source_bytes = 0;
};
StageInputs stage_inputs(const RddNode& last);
/// The nodes that it computes before the last.
std::vector<std::shared_ptr<RddNode>> stage_ancestors(const RddNode& last);
/// Those of its shuffles that it does not reach only through RDDs that are cached whole.
std::vector<std::shared_ptr<Shuffle>> uncached_shuffles(const RddNode& last,
                                                        const CacheDirectory& caches);
/// The executors that hold the nearest cached block that a partition reads.
std::vector<ExecutorId> near_executors(const RddNode& last, std::uint32_t partition,
                                       const CacheDirectory& caches);

/// `output` is null for the last stage of a job. With `withhold`, it leaves out large arguments,
/// such as a function's values, that the stage reaches only through RDDs that are cached whole.
StagePlan plan_stage(StageId stage, const RddNode& last, const Shuffle* output,
                     const CacheDirectory& caches, bool accumulates, bool withhold);

/// Readies the placement of each shuffle in a lineage, the earliest first. That may run jobs.
/// It runs outside the event loop, so it holds `lineage` while it walks.
void prepare_placements(const RddNode& last, std::mutex& lineage);

}  // namespace faro
